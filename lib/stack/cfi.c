/* The part of DWARF's call frame language that finds three registers. The tables are trusted, as
 * libc's own unwinder trusts them; what they say of the stack is not. */
#include "cfi.h"

#include "cpu.h"

enum {
    ENCODING_FORMAT = 0x0f,
    ENCODING_ULEB = 0x01,
    ENCODING_SIGNED = 0x08,
    ENCODING_PC_RELATIVE = 0x10,
    ENCODING_OF_INDEX = 0x3b, /* four signed bytes, from the start of the index */

    OP_DEREF = 0x06,
    OP_BREG0 = 0x70,

    MOST_REMEMBERED = 4
};

enum instruction {
    CFA_NOP,
    CFA_SET_LOC,
    CFA_ADVANCE_LOC1,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE,
    /* These three have an operand in their low six bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0
};

struct machine {
    const uint8_t *next;
    uintptr_t address, code_factor, return_column;
    intptr_t data_factor;
    uint8_t address_encoding;
    bool has_augmentation;
    unsigned depth;
    struct unwind_row row, initial, remembered[MOST_REMEMBERED];
};

/* An integer of `size` bytes, in the machine's order and of any alignment. */
static uint64_t read_fixed(const uint8_t **next, size_t size, bool is_signed)
{
    uint64_t value = 0, sign = (uint64_t)is_signed << (8 * size - 1);

    for (size_t i = 0; i < size; i++)
        value = value << 8 | (*next)[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? i : size - 1 - i];
    *next += size;
    return (value ^ sign) - sign;
}

static uintptr_t read_leb(const uint8_t **next, bool is_signed)
{
    uintptr_t value = 0, unit = 1;
    uint8_t byte;

    do {
        byte = *(*next)++;
        value += (byte & 0x7fU) * unit;
        unit <<= 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 ? value - unit : value;
}

static uintptr_t read_encoded(const uint8_t **next, unsigned encoding)
{
    uintptr_t base = encoding & ENCODING_PC_RELATIVE ? (uintptr_t)*next : 0;
    unsigned width = encoding & 7;
    bool is_signed = encoding & ENCODING_SIGNED;

    if (width == ENCODING_ULEB)
        return base + read_leb(next, is_signed);
    return base +
           (uintptr_t)read_fixed(next, width ? (size_t)1 << (width - 1) : sizeof base, is_signed);
}

static uintptr_t operand(struct machine *machine)
{
    return read_leb(&machine->next, false);
}

static int32_t factored_operand(struct machine *machine, bool is_signed)
{
    return (int32_t)((intptr_t)read_leb(&machine->next, is_signed) * machine->data_factor);
}

static uint8_t base_of(uintptr_t column)
{
    if (column == SP_COLUMN)
        return BASE_SP;
    return column == FP_COLUMN ? BASE_FP : BASE_UNKNOWN;
}

/* Signal frames and realigned stacks need "register + offset", perhaps dereferenced. */
static struct location read_expression(struct machine *machine)
{
    size_t length = operand(machine);
    const uint8_t *next = machine->next, *end = machine->next += length;
    struct location unknown = {.base = BASE_UNKNOWN}, found = unknown;

    if (length < 2 || *next < OP_BREG0 || *next > OP_BREG0 + 31)
        return unknown;
    found.base = base_of((uintptr_t)(*next++ - OP_BREG0));
    found.offset = (int32_t)read_leb(&next, true);
    found.indirect = next < end && *next == OP_DEREF;
    return next + found.indirect == end ? found : unknown;
}

static void set_column(struct machine *machine, uintptr_t column, struct location location)
{
    if (location.indirect)
        location.base = BASE_UNKNOWN;
    if (column == machine->return_column)
        machine->row.return_address = location;
    else if (column == FP_COLUMN)
        machine->row.saved_fp = location;
}

static void restore_column(struct machine *machine, uintptr_t column)
{
    set_column(machine, column,
               column == FP_COLUMN ? machine->initial.saved_fp : machine->initial.return_address);
}

/* Runs an instruction whose first operand is a column. */
static void describe_column(struct machine *machine, unsigned code, uintptr_t column)
{
    struct location location = {.base = BASE_UNKNOWN};

    switch (code) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        location.base = BASE_CFA;
        location.offset = factored_operand(machine, code == CFA_OFFSET_EXTENDED_SF);
        break;
    case CFA_RESTORE_EXTENDED:
        restore_column(machine, column);
        return;
    case CFA_SAME_VALUE:
        location.base = BASE_UNCHANGED;
        break;
    case CFA_EXPRESSION:
        location = read_expression(machine);
        break;
    case CFA_VAL_EXPRESSION:
        read_expression(machine);
        break;
    case CFA_UNDEFINED:
        break;
    default:
        operand(machine);
    }
    set_column(machine, column, location);
}

/* Returns false for an instruction that it cannot follow. */
static bool execute(struct machine *machine, unsigned code)
{
    struct location *cfa = &machine->row.cfa;

    switch (code) {
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE:
        return true;
    case CFA_GNU_ARGS_SIZE:
        operand(machine);
        return true;
    case CFA_SET_LOC:
        machine->address = read_encoded(&machine->next, machine->address_encoding);
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        machine->address +=
            machine->code_factor *
            (uintptr_t)read_fixed(&machine->next, (size_t)1 << (code - CFA_ADVANCE_LOC1), false);
        return true;
    case CFA_REMEMBER_STATE:
        if (machine->depth == MOST_REMEMBERED)
            return false;
        machine->remembered[machine->depth++] = machine->row;
        return true;
    case CFA_RESTORE_STATE:
        if (machine->depth == 0)
            return false;
        machine->row = machine->remembered[--machine->depth];
        return true;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
        execute(machine, CFA_DEF_CFA_REGISTER);
        return execute(machine, code == CFA_DEF_CFA ? CFA_DEF_CFA_OFFSET : CFA_DEF_CFA_OFFSET_SF);
    case CFA_DEF_CFA_REGISTER:
        cfa->base = base_of(operand(machine));
        cfa->indirect = false;
        return true;
    case CFA_DEF_CFA_OFFSET:
        cfa->offset = (int32_t)operand(machine);
        return true;
    case CFA_DEF_CFA_OFFSET_SF:
        cfa->offset = factored_operand(machine, true);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        *cfa = read_expression(machine);
        return true;
    default:
        if (code <= CFA_VAL_EXPRESSION)
            describe_column(machine, code, operand(machine));
        return code <= CFA_VAL_EXPRESSION;
    }
}

static bool run_to(struct machine *machine, const uint8_t *end, uintptr_t instruction)
{
    while (machine->next < end && machine->address <= instruction) {
        unsigned code = *machine->next++, low = code & 0x3f;

        if (code >= CFA_RESTORE)
            restore_column(machine, low);
        else if (code >= CFA_OFFSET)
            describe_column(machine, CFA_OFFSET_EXTENDED, low);
        else if (code >= CFA_ADVANCE_LOC)
            machine->address += low * machine->code_factor;
        else if (!execute(machine, code))
            return false;
    }
    return true;
}

/* Reads a record's length, and returns its end. */
static const uint8_t *open_record(const uint8_t **next)
{
    size_t length = (size_t)read_fixed(next, 4, false);

    return *next + length;
}

static void read_augmentation(struct machine *machine, const uint8_t *letters)
{
    size_t length = operand(machine);
    const uint8_t *data = machine->next;

    machine->next += length;
    for (; *letters; letters++) {
        unsigned encoding = *letters == 'R' || *letters == 'P' || *letters == 'L' ? *data++ : 0;

        if (*letters == 'R')
            machine->address_encoding = (uint8_t)encoding;
        else if (*letters == 'P')
            read_encoded(&data, encoding);
        else if (*letters == 'S')
            machine->row.is_signal = true;
    }
}

/* A common information entry: the factors, and the row that holds at a function's start. */
static bool run_cie(struct machine *machine, const uint8_t *cie)
{
    const uint8_t *end = open_record(&cie), *letters = cie + 5;
    unsigned version = cie[4];

    for (machine->next = letters; *machine->next++;)
        continue;
    machine->has_augmentation = *letters == 'z';
    if (version > 3 || (*letters && !machine->has_augmentation))
        return false;
    machine->code_factor = operand(machine);
    machine->data_factor = (intptr_t)read_leb(&machine->next, true);
    machine->return_column = version == 1 ? *machine->next++ : operand(machine);
    if (machine->has_augmentation)
        read_augmentation(machine, letters + 1);

    bool understood = run_to(machine, end, UINTPTR_MAX);
    machine->initial = machine->row;
    return understood;
}

/* The frame description entry of the last function that starts at or before the instruction. */
static const uint8_t *search_index(const uint8_t *index, uintptr_t instruction)
{
    const uint8_t *next = index + 4;

    if (index[0] != 1 || index[3] != ENCODING_OF_INDEX)
        return NULL;
    read_encoded(&next, index[1]);

    size_t low = 0, high = read_encoded(&next, index[2]);
    const int32_t(*pairs)[2] = (const void *)next;
    while (low < high) {
        size_t middle = (low + high) / 2;

        if ((uintptr_t)(index + pairs[middle][0]) <= instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? index + pairs[low - 1][1] : NULL;
}

bool oct_cfi_find(const uint8_t *index, uintptr_t instruction, struct unwind_row *row)
{
    const uint8_t *fde = index ? search_index(index, instruction) : NULL;
    struct machine machine = {0};

    if (!fde)
        return false;

    const uint8_t *end = open_record(&fde), *cie = fde;
    cie -= read_fixed(&fde, 4, false);
    if (!run_cie(&machine, cie))
        return false;
    machine.next = fde;
    machine.address = read_encoded(&machine.next, machine.address_encoding);
    if (instruction - machine.address >=
        read_encoded(&machine.next, machine.address_encoding & ENCODING_FORMAT))
        return false;

    size_t skipped = machine.has_augmentation ? operand(&machine) : 0;
    machine.next += skipped;
    if (!run_to(&machine, end, instruction))
        return false;
    *row = machine.row;
    return true;
}
