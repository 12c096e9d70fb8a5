#pragma once

#include "memory/adoption/ledger.hpp"
#include "memory/system/procfs.hpp"

// The steps by which one piece changes between private and shared. They make raw system calls only.
// None of them touches the ledger, and the caller sees to it that no thread uses the pages.
namespace transom::memory {

/// Where the twin of some pages should lie: far from the program's mappings, beside its neighbours'
/// twins, and aligned alike for huge pages.
std::uint64_t twin_hint_for(Pages pages);

/// Moves the private mapping away, contents and all, and maps the file in its place. It sets the
/// piece's twin, or returns false with nothing changed.
bool park_private_mapping(Piece &piece);
/// Moves the twin back over the shared mapping, with whatever it holds.
bool restore_private_mapping(const Piece &piece);

/// Makes private pages shared, with the same contents, or returns false with nothing changed.
bool make_shared(Piece &piece, const ProcFile &pagemap);
/// The reverse, for at most one huge page's worth. It also frees the pages in the file.
bool make_private(const Piece &piece);

/// Copies the file's contents into empty private pages: the twin, or the piece once restored.
void fill_from_file(const Piece &piece, std::uint64_t to);
/// It also undoes what mlockall does to a twin.
void empty_twin(const Piece &piece);

/// Whether the area at a piece's first page maps the piece's part of the file.
bool is_in_place(const Piece &piece, const std::optional<Area> &area);

/// Whether the mapping at the pages is locked into memory.
bool is_locked(Pages pages);

}  // namespace transom::memory
