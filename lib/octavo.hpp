// Octavo's zones for C++. It needs C++11, and C++17 for the memory resources.
//
// Whatever cannot allocate throws std::bad_alloc, or aborts where exceptions are off.
#ifndef OCTAVO_HPP
#define OCTAVO_HPP

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <octavo.h>
#include <stdexcept>
#include <type_traits>

// MSVC leaves __cplusplus at 199711 by default.
#if (__cplusplus >= 201703L || (defined _MSVC_LANG && _MSVC_LANG >= 201703L)) &&                   \
    defined __has_include
#if __has_include(<memory_resource>)
#include <memory_resource>
#define OCTAVO_HAS_PMR 1
#endif
#endif

#ifdef __GNUC__
#define OCTAVO_ALWAYS_INLINE       __attribute__((always_inline))
#define OCTAVO_NO_INLINE           __attribute__((noinline))
#define OCTAVO_UNLIKELY(condition) __builtin_expect(condition, 0)
#define OCTAVO_PREFETCH(address)   __builtin_prefetch(address, 1)
#else
#define OCTAVO_ALWAYS_INLINE
#define OCTAVO_NO_INLINE
#define OCTAVO_UNLIKELY(condition) (condition)
#define OCTAVO_PREFETCH(address)   static_cast<void>(0)
#endif

namespace oct
{

namespace detail
{

// Every block is aligned to this.
constexpr std::size_t granule = 16;

template <class Error, class... Arguments> [[noreturn]] void fail(Arguments... arguments)
{
#if defined __cpp_exceptions || defined _CPPUNWIND
    throw Error(arguments...);
#else
    (void)Error(arguments...);
    std::abort();
#endif
}

// Inlined even without optimisation, so that the checking build names the caller.
OCTAVO_ALWAYS_INLINE inline void *allocate(oct_zone *zone, std::size_t size, std::size_t alignment)
{
    void *block = OCTAVO_UNLIKELY(alignment > granule) ? oct_zone_memalign(zone, alignment, size)
                                                       : oct_zone_malloc(zone, size);
    if (OCTAVO_UNLIKELY(!block))
        fail<std::bad_alloc>();
    return block;
}

} // namespace detail

// Owns a zone, and destroys it with all its blocks. No destructor runs for objects in it.
// It converts to oct_zone *, so every call of <octavo.h> takes it. After a move it holds none.
class zone
{
  public:
    zone() : zone(oct_zone_config())
    {
    }

    // Throws std::invalid_argument for a contradictory configuration.
    explicit zone(const oct_zone_config &config) : zone_(oct_zone_create_with(&config))
    {
        if (!zone_ && errno == EINVAL)
            detail::fail<std::invalid_argument>("oct::zone: contradictory configuration");
        if (!zone_)
            detail::fail<std::bad_alloc>();
    }

    // Takes over a zone from oct_zone_create.
    explicit zone(oct_zone *owned) noexcept : zone_(owned)
    {
    }

    zone(zone &&other) noexcept : zone_(other.release())
    {
    }

    zone &operator=(zone &&other) noexcept
    {
        oct_zone *taken = other.release();
        oct_zone_destroy(zone_);
        zone_ = taken;
        return *this;
    }

    ~zone()
    {
        oct_zone_destroy(zone_);
    }

    oct_zone *get() const noexcept
    {
        return zone_;
    }
    operator oct_zone *() const &noexcept
    {
        return zone_;
    }
    operator oct_zone *() const && = delete; // it would dangle

    // Gives up the zone without destroying it.
    oct_zone *release() noexcept
    {
        oct_zone *released = zone_;
        zone_ = nullptr;
        return released;
    }

    // Frees every block, and keeps the zone.
    void clear() noexcept
    {
        oct_zone_reset(zone_);
    }

    void *allocate(std::size_t size, std::size_t alignment = alignof(std::max_align_t))
    {
        return detail::allocate(zone_, size, alignment);
    }

    void deallocate(void *block) noexcept
    {
        oct_zone_free(zone_, block);
    }

  private:
    oct_zone *zone_;
};

// An allocator for the standard containers, in a zone that outlives them; by default the default
// zone. A container keeps its zone when it is assigned to. Swapping exchanges the zones too.
template <class T> class allocator
{
  public:
    using value_type = T;
    using propagate_on_container_swap = std::true_type;

    allocator() noexcept = default;
    allocator(oct_zone *home) noexcept : zone_(home == oct_default_zone() ? nullptr : home)
    {
    }
    allocator(const oct::zone &home) noexcept : allocator(home.get())
    {
    }
    allocator(const oct::zone &&) = delete;
    template <class U> allocator(const allocator<U> &other) noexcept : zone_(other.zone())
    {
    }

    T *allocate(std::size_t count)
    {
        if (count > SIZE_MAX / sizeof(T)) // NOLINT(bugprone-sizeof-expression): T may be a pointer
            detail::fail<std::bad_array_new_length>();
        // NOLINTNEXTLINE(bugprone-sizeof-expression)
        return static_cast<T *>(detail::allocate(zone_, count * sizeof(T), alignof(T)));
    }

    void deallocate(T *block, std::size_t /*count*/) noexcept
    {
        oct_zone_free(zone_, const_cast<void *>(static_cast<const void *>(block)));
    }

    // Null for the default zone.
    oct_zone *zone() const noexcept
    {
        return zone_;
    }

  private:
    oct_zone *zone_ = nullptr;
};

template <class T, class U>
bool operator==(const allocator<T> &left, const allocator<U> &right) noexcept
{
    return left.zone() == right.zone();
}

template <class T, class U>
bool operator!=(const allocator<T> &left, const allocator<U> &right) noexcept
{
    return !(left == right);
}

#ifdef OCTAVO_HAS_PMR

// Takes the place of std::pmr's pool resources. Any thread may use it at any time.
class zone_resource final : public std::pmr::memory_resource
{
  public:
    // These two make a zone, which ends with the resource.
    zone_resource() : zone_(owned_)
    {
    }
    explicit zone_resource(const oct_zone_config &config) : owned_(config), zone_(owned_)
    {
    }

    // These use a zone that outlives the resource.
    explicit zone_resource(oct_zone *borrowed) noexcept : owned_(nullptr), zone_(borrowed)
    {
    }
    explicit zone_resource(const oct::zone &borrowed) noexcept : zone_resource(borrowed.get())
    {
    }
    explicit zone_resource(const oct::zone &&) = delete;

    zone_resource(const zone_resource &) = delete;
    zone_resource &operator=(const zone_resource &) = delete;

    oct_zone *zone() const noexcept
    {
        return zone_;
    }

    // Frees every block of the zone.
    void release() noexcept
    {
        oct_zone_reset(zone_);
    }

  private:
    void *do_allocate(std::size_t size, std::size_t alignment) override
    {
        return detail::allocate(zone_, size, alignment);
    }

    void do_deallocate(void *block, std::size_t /*size*/, std::size_t /*alignment*/) override
    {
        oct_zone_free(zone_, block);
    }

    bool do_is_equal(const memory_resource &other) const noexcept override
    {
        return this == &other;
    }

    oct::zone owned_;
    oct_zone *zone_;
};

// Takes the place of std::pmr::monotonic_buffer_resource: it bumps a pointer with no call to the
// library, frees nothing until release(), and is for one thread at a time. In the checking build
// each request is a block of its own, so that overruns are found.
class monotonic_resource final : public std::pmr::memory_resource
{
  public:
    // Its chunks come from `upstream`, by default the default zone.
    explicit monotonic_resource(oct_zone *upstream = nullptr) noexcept : upstream_(upstream)
    {
    }

    monotonic_resource(const monotonic_resource &) = delete;
    monotonic_resource &operator=(const monotonic_resource &) = delete;

    ~monotonic_resource() override
    {
        release();
    }

    void release() noexcept
    {
        while (chunk *newest = chunks_) {
            chunks_ = newest->older;
            if (newest->block)
                oct_zone_free(upstream_, newest->block);
            oct_zone_free(upstream_, newest);
        }
        next_ = end_ = 0;
        chunk_size_ = first_chunk;
    }

  private:
    struct alignas(detail::granule) chunk {
        chunk *older;
        void *block; // a request that has a block to itself, or null
    };

    static constexpr std::size_t first_chunk = 4096, largest_chunk = std::size_t(256) << 10;

    // Sizes are rounded to this, so that the usual alignments need no arithmetic.
    static constexpr std::size_t word = 8;

    void *do_allocate(std::size_t size, std::size_t alignment) override
    {
        std::uintptr_t start = next_;
        // A size of 0 wraps round, and goes the slow way.
        if (OCTAVO_UNLIKELY((start & (alignment - 1)) != 0 || size - 1 >= end_ - start))
            return allocate_slowly(size, alignment);
        next_ = start + ((size + word - 1) & ~(word - 1));
        OCTAVO_PREFETCH(reinterpret_cast<void *>(start + 512));
        return reinterpret_cast<void *>(start);
    }

    OCTAVO_NO_INLINE void *allocate_slowly(std::size_t size, std::size_t alignment)
    {
        size += size == 0;
        std::size_t gap = (0 - next_) & (alignment - 1);
        if (gap >= end_ - next_ || size > end_ - next_ - gap) {
            if (size > chunk_size_ / 4 || alignment > chunk_size_ / 4 || oct_is_checking())
                return allocate_apart(size, alignment);
            add_chunk();
            gap = (0 - next_) & (alignment - 1);
        }
        std::uintptr_t start = next_ + gap;
        next_ = start + ((size + word - 1) & ~(word - 1));
        return reinterpret_cast<void *>(start);
    }

    void push_chunk(std::size_t size)
    {
        chunks_ = ::new (detail::allocate(upstream_, size, alignof(chunk))) chunk{chunks_, nullptr};
    }

    void add_chunk()
    {
        push_chunk(chunk_size_);
        next_ = reinterpret_cast<std::uintptr_t>(chunks_ + 1);
        end_ = reinterpret_cast<std::uintptr_t>(chunks_) + chunk_size_;
        grow();
    }

    void *allocate_apart(std::size_t size, std::size_t alignment)
    {
        push_chunk(sizeof(chunk));
        grow();
        return chunks_->block = detail::allocate(upstream_, size, alignment);
    }

    void grow() noexcept
    {
        if (chunk_size_ < largest_chunk)
            chunk_size_ *= 4;
    }

    void do_deallocate(void * /*block*/, std::size_t /*size*/, std::size_t /*alignment*/) override
    {
    }

    bool do_is_equal(const memory_resource &other) const noexcept override
    {
        return this == &other;
    }

    std::uintptr_t next_ = 0, end_ = 0; // both are multiples of `word`
    chunk *chunks_ = nullptr;
    std::size_t chunk_size_ = first_chunk;
    oct_zone *upstream_;
};

#endif

} // namespace oct

#undef OCTAVO_ALWAYS_INLINE
#undef OCTAVO_NO_INLINE
#undef OCTAVO_UNLIKELY
#undef OCTAVO_PREFETCH

#endif
