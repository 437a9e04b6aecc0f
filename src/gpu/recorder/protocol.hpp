#pragma once

// What `record` and the library that it injects agree on. docs/learning.md describes the rows.
namespace vramplan::gpu {

inline constexpr const char* kJournalVariable = "VRAMPLAN_JOURNAL";  // the file that every process appends to
inline constexpr const char* kCuptiVariable = "VRAMPLAN_CUPTI";
inline constexpr const char* kJournalColumns = "op,id,bytes,stream,status,pid,gpu,used,name,detail";

}  // namespace vramplan::gpu
