/* The copying calls and Munger. */
#include "helpers.h"

static void block_move_takes_the_source_first_and_overlaps(void)
{
    char text[] = "abcdef";
    BlockMove(text, text + 1, 4);
    CHECK(strcmp(text, "aabcdf") == 0);
    BlockMoveData(text + 2, text, 4);
    CHECK(strcmp(text, "bcdfdf") == 0);
    BlockMove(NULL, NULL, 0);
    BlockMoveUncached(text, text + 1, -1);
    BlockZero(text, -1);
    BlockZeroUncached(text + 2, 1);
    CHECK(memcmp(text, "bc\0fdf", 7) == 0);
}

static void hand_to_hand_copies_within_the_zone(void)
{
    Handle original = NewHandleSys(300), copy = original;
    test_fill(*original, 300, 1);
    HSetState(original, -1);
    CHECK_RESULT(CHECK_EQUAL(HandToHand(&copy), noErr), noErr);
    CHECK(copy != original && is_filled(copy, 300, 1) && is_filled(original, 300, 1));
    CHECK(HandleZone(copy) == SystemZone() && HGetState(copy) == 0);
}

static void handles_are_made_filled_and_extended(void)
{
    Handle handle = text_handle("one"), other = text_handle("");
    CHECK(*other);
    CHECK_RESULT(CHECK_EQUAL(PtrAndHand(" two", handle, 4), noErr), noErr);
    CHECK_EQUAL(PtrToXHand("zero ", other, 5), noErr);
    CHECK_EQUAL(HandAndHand(handle, other), noErr);
    CHECK(holds_text(other, "zero one two") && holds_text(handle, "one two"));
    HLock(other);
    CHECK_EQUAL(PtrToXHand("nil", other, 3), noErr);
    CHECK_EQUAL(PtrAndHand(NULL, other, 0), noErr);
    CHECK(holds_text(other, "nil"));
}

static void appends_of_every_length_copy_just_their_bytes(void)
{
    static char expected[100000];
    Handle handle = NewHandle(0);
    test_fill(expected, sizeof expected, 1);
    for (long size = 0, count = 0; size + count < 100000; size += count, count = (count + 1) % 40) {
        Ptr piece = NewPtr(count);
        memcpy(piece, expected + size, (size_t)count);
        CHECK_RESULT(PtrAndHand(piece, handle, count), noErr);
        CHECK(GetHandleSize(handle) == size + count && IsHandleValid(handle));
        DisposePtr(piece);
    }
    CHECK(test_is_filled(*handle, (size_t)GetHandleSize(handle), 1));
}

static void a_source_may_lie_in_the_target(void)
{
    Handle handle = text_handle("0123456789");
    for (int i = 0; i < 14; i++) {
        if (i % 2)
            CHECK_EQUAL(HandAndHand(handle, handle), noErr);
        else
            CHECK_EQUAL(PtrAndHand(*handle, handle, GetHandleSize(handle)), noErr);
    }
    CHECK_EQUAL(GetHandleSize(handle), 10 << 14);
    for (int i = 0; i < 10 << 14; i++)
        CHECK_EQUAL((*handle)[i], '0' + i % 10);
    CHECK_EQUAL(PtrToXHand(*handle + 100007, handle, 5), noErr);
    CHECK(holds_text(handle, "78901"));
}

static void a_source_in_a_full_zone_is_followed_and_not_purged(void)
{
    set_option("mac_heap", "1M");
    Handle gap = NewHandle(300000), source = filled_handle(400000, 1), copy;
    DisposeHandle(gap);
    HPurge(source);
    CHECK_EQUAL(PtrToHand(*source, &copy, 400000), noErr);
    CHECK(is_filled(copy, 400000, 1));

    Handle failed = source;
    CHECK(HandToHand(&failed) == memFullErr && failed == source);
    CHECK_EQUAL(HandAndHand(source, copy), memFullErr);
    CHECK(PtrToHand(*source, &failed, 400000) == memFullErr && !failed);
    CHECK(is_filled(source, 400000, 1) && is_filled(copy, 400000, 1));
}

static void munger_follows_its_table(void)
{
    static const struct {
        long offset;
        const char *pattern;
        long pattern_length;
        const char *replacement;
        long replacement_length, result;
        const char *after;
    } rows[] = {
        {0, "two", 3, "2", 1, 5, "one 2 two"},
        {5, "two", 3, "three", 5, 13, "one two three"},
        {0, "two", 3, NULL, 0, 4, "one two two"},
        {0, "six", 3, "6", 1, -1, "one two two"},
        {0, "two ", 4, (const char *)-1, 0, 4, "one two"},
        {3, NULL, 0, ",", 1, 4, "one, two two"},
        {11, "x", 0, "!", 1, 12, "one two two!"},
        {4, NULL, 3, "2", 1, 5, "one 2 two"},
        {8, NULL, 50, "2", 1, 9, "one two 2"},
        {3, NULL, -1, ".", 1, 4, "one."},
        {0, NULL, 4, NULL, 0, 0, "two two"},
        {2, NULL, 4, NULL, 1, 2, "one two two"},
        {8, "twofold", 7, "2", 1, 9, "one two 2"},
        {7, "twofold", 7, "2", 1, -1, "one two two"},
        {2, "twofold", 7, "2", 1, -1, "one two two"},
        {11, "o", 1, "2", 1, -1, "one two two"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Handle handle = text_handle("one two two");
        long result;
        CHECK_RESULT(result =
                         Munger(handle, rows[i].offset, rows[i].pattern, rows[i].pattern_length,
                                rows[i].replacement, rows[i].replacement_length),
                     noErr);
        CHECK_EQUAL(result, rows[i].result);
        CHECK(holds_text(handle, rows[i].after));
    }
}

static void check_self_replacement(long start, long length, long from, long count)
{
    static const char text[] = "abcdefghijkl";
    char expected[2 * sizeof text];
    snprintf(expected, sizeof expected, "%.*s%.*s%s", (int)start, text, (int)count, text + from,
             text + start + length);
    Handle handle = text_handle(text);
    CHECK_EQUAL(Munger(handle, start, NULL, length, *handle + from, count), start + count);
    CHECK(holds_text(handle, expected));
    DisposeHandle(handle);
}

static void munger_may_copy_any_part_of_the_handle_over_any_other(void)
{
    for (long start = 0; start <= 12; start++)
        for (long length = 0; start + length <= 12; length++)
            for (long from = 0; from < 12; from++)
                for (long count = 0; from + count <= 12; count++)
                    check_self_replacement(start, length, from, count);
}

int main(void)
{
    RUN(block_move_takes_the_source_first_and_overlaps);
    RUN(hand_to_hand_copies_within_the_zone);
    RUN(handles_are_made_filled_and_extended);
    RUN(appends_of_every_length_copy_just_their_bytes);
    RUN(a_source_may_lie_in_the_target);
    RUN(a_source_in_a_full_zone_is_followed_and_not_purged);
    RUN(munger_follows_its_table);
    RUN(munger_may_copy_any_part_of_the_handle_over_any_other);
    return 0;
}
