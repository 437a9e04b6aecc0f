// Reads buffers and their names: `buffers`, `persistent`, and the steps `alloc`, `free` and `alias`.
#include <fmt/format.h>

#include <algorithm>

#include "model/read/builder.hpp"

namespace vramplan::model {
namespace {

// Where the bracket at the start of `text` closes.
std::size_t closing_bracket(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[') ++depth;
    if (text[at] == ']' && --depth == 0) return at;
  }
  return std::string_view::npos;
}

NameTable<Variable>& own_buffers(Builder& builder) {
  return builder.routine != nullptr ? builder.routine->buffers : builder.file->buffers;
}

Variable variable_named(Builder& builder, std::string_view name, const Position& position) {
  const FileScope& file = *builder.file;
  if (const auto found = file.persistent.find(name); found != file.persistent.end()) return found->second;
  if (const auto other = file.imports.find(expr::first_part(name));
      other != file.imports.end() && other->first != name) {
    const NameTable<Variable>& theirs = other->second->persistent;
    const std::string_view rest = name.substr(other->first.size() + 1);
    if (const auto found = theirs.find(rest); found != theirs.end()) return found->second;
    throw InputError(position, fmt::format("'{}' has no persistent buffer '{}'", other->first, rest),
                     suggest(rest, names_in(theirs)));
  }
  NameTable<Variable>& own = own_buffers(builder);
  if (const auto found = own.find(name); found != own.end()) return found->second;
  return own.emplace(name, builder.new_variable(name)).first->second;
}

// `name`, `name[i]`, `name[i, j]` or `name[i][j]`.
BlockName read_block_name(Builder& builder, std::string_view verb, std::string_view text, const Position& position) {
  BlockName name{.position = position, .action = fmt::format("{} {}", verb, text)};
  const std::size_t bracket = std::min(text.find('['), text.size());
  const std::string_view base = trim(text.substr(0, bracket));
  if (base.empty()) throw InputError(position, "a buffer needs a name");
  const auto position_of = [&](std::string_view piece) {
    return position.advanced(static_cast<std::size_t>(piece.data() - text.data()));
  };
  for (std::string_view rest = text.substr(bracket); !rest.empty();) {
    const std::size_t close = closing_bracket(rest);
    if (!rest.starts_with('[') || close == std::string_view::npos) {
      throw InputError(position_of(rest), "expected indices in brackets, as in act[i]");
    }
    for (const std::string_view index : split(rest.substr(1, close - 1), ',')) {
      name.indices.push_back(parse_expression(builder, index, position_of(index)));
    }
    rest.remove_prefix(close + 1);
  }
  if (name.indices.size() > kMaxIndices) {
    throw InputError(position, fmt::format("a name takes at most {} indices", kMaxIndices));
  }
  name.variable = variable_named(builder, base, position);
  return name;
}

std::vector<BlockName> read_live_names(Builder& builder, std::string_view verb, const yaml::Node& list) {
  std::vector<BlockName> names;
  for (const yaml::Node* name : list.one_or_many()) {
    names.push_back(read_needed_name(builder, verb, name->text(), name->position));
  }
  return names;
}

FftSpec read_fft(Builder& builder, const yaml::Node& node) {
  enum class Type { c2c, r2c, c2r, z2z, d2z, z2d };  // each of workspace::FftKind, in floats and then in doubles
  constexpr EnumNames<Type, 6> kTypes{"type of transform", {"c2c", "r2c", "c2r", "z2z", "d2z", "z2d"}};
  node.allow_keys("`fft`", {"shape", "type", "batch"});
  const auto type = static_cast<int>(node.at("type").word(kTypes));
  return {.shape = builder.expression(node.at("shape")),
          .kind = static_cast<workspace::FftKind>(type % 3),
          .real_bytes = type < 3 ? 4 : 8,
          .batch = builder.optional(node, "batch")};
}

PoolId read_pool(Builder& builder, const yaml::Node& name) {
  Names& pools = builder.model.private_pools;
  add_once(pools, name.text());
  if (pools.size() > kMaxPrivatePools)
    throw LimitError(name.position, fmt::format("a model is limited to {} private pools", kMaxPrivatePools));
  return private_pool(static_cast<std::size_t>(std::ranges::find(pools, name.text()) - pools.begin()));
}

void check_sizing(const Buffer& buffer) {
  const Position& position = buffer.name.position;
  if (buffer.pool && buffer.pooled) throw InputError(position, "give `pool` or `pooled`, not both");
  if (buffer.managed && (buffer.pool || buffer.pitched))
    throw InputError(position, "a `managed` buffer cannot have a `pool`, or be `pitched`");
  if (buffer.fft && (buffer.size || buffer.shape || buffer.dtype || buffer.pitched))
    throw InputError(position, "`fft` gives the buffer its size", "the transform's own arrays are other buffers");
  if (buffer.fft) return;
  if (buffer.size && buffer.shape) throw InputError(position, "give `size` or `shape`, not both");
  if (!buffer.size && !buffer.shape) throw InputError(position, "a buffer needs `size`, or `shape` and `dtype`");
  if (buffer.shape && !buffer.dtype) throw InputError(position, "`shape` needs a `dtype`", "for example, dtype: f32");
  if (buffer.size && buffer.dtype) {
    throw InputError(buffer.dtype->position(), "`size` is in bytes and takes no `dtype`",
                     "for a number of elements, write shape: [n]");
  }
  if (buffer.size && buffer.pitched) {
    throw InputError(buffer.pitched->position(), "`pitched` needs a `shape`, whose last dimension is the row");
  }
}

void give_label(Builder& builder, Buffer& buffer, const yaml::Node& node) {
  const yaml::Node* label = node.is_map() ? node.find("label") : nullptr;
  const yaml::Node* category = node.is_map() ? node.find("category") : nullptr;
  const Variable variable = buffer.name.variable;
  const char* usual_category = buffer.fft ? "workspace" : "buffer";
  buffer.label = builder.label(label != nullptr ? label->text() : builder.model.variables[variable],
                               category != nullptr ? category->text() : usual_category);
  if (label != nullptr) {
    buffer.name.action = "alloc " + label->text();
    return;
  }
  buffer.takes_callers_name = builder.routine != nullptr &&
                              std::ranges::count(builder.routine->outputs, variable, &NamedVariable::variable) > 0;
  if (buffer.takes_callers_name) builder.variables[variable].own_labels.push_back(buffer.label);
}

// As in `alloc: {size: 1 GiB, count: 20}`, where the buffer's own name is missing. Only `size` takes a unit.
bool looks_like_key(const yaml::Entry& entry) {
  constexpr std::array<std::string_view, 7> kNumericKeys = {"count", "gpu",  "layer", "stream",
                                                            "when",  "keep", "pooled"};
  return entry.key == "size" ||
         (std::ranges::count(kNumericKeys, entry.key) > 0 && !entry.value->text().ends_with('B'));
}

Buffer read_buffer(Builder& builder, const yaml::Entry& entry) {
  Buffer buffer{read_assigned_name(builder, "alloc", entry.key, entry.position)};
  const yaml::Node& node = *entry.value;
  if (node.is_list()) {
    throw InputError(node.position, "expected a size, found a list", "for a shape, write {shape: [...], dtype: f32}");
  }
  if (node.is_map()) {
    node.allow_keys(fmt::format("buffer '{}'", entry.key),
                    {"size", "shape", "dtype", "count", "gpu", "layer", "stream", "category", "label", "when",
                     "pitched", "keep", "pooled", "pool", "managed", "fft"});
    buffer.where = builder.when_and_where(node);
    buffer.size = builder.optional(node, "size");
    buffer.shape = builder.optional(node, "shape");
    buffer.dtype = builder.optional(node, "dtype");
    buffer.count = builder.optional(node, "count");
    buffer.stream = builder.optional(node, "stream");
    buffer.pitched = builder.optional(node, "pitched");
    buffer.keep = builder.optional(node, "keep");
    buffer.pooled = builder.optional(node, "pooled");
    buffer.managed = builder.optional(node, "managed");
    if (const yaml::Node* fft = node.find("fft")) buffer.fft = read_fft(builder, *fft);
    if (const yaml::Node* pool = node.find("pool")) buffer.pool = read_pool(builder, *pool);
    check_sizing(buffer);
  } else {
    buffer.size = builder.expression(node);
    if (looks_like_key(entry)) {
      builder.doubt(entry.position,
                    fmt::format("'{}' is a buffer's name here; if it is meant as a key, write it inside a buffer: "
                                "`name: {{size: ..., count: ...}}`",
                                entry.key));
    }
  }
  give_label(builder, buffer, node);
  return buffer;
}

}  // namespace

BlockName read_needed_name(Builder& builder, std::string_view verb, std::string_view text, const Position& position) {
  BlockName name = read_block_name(builder, verb, text, position);
  builder.needed.push_back({.variable = name.variable,
                            .position = position,
                            .verb = std::string(verb),
                            .neighbours = &own_buffers(builder)});
  return name;
}

BlockName read_assigned_name(Builder& builder, std::string_view verb, std::string_view text, const Position& position) {
  BlockName name = read_block_name(builder, verb, text, position);
  builder.variables[name.variable].is_assigned = true;
  return name;
}

void check_needed_names(const Builder& builder) {
  for (const NeededName& name : builder.needed) {
    if (builder.variables[name.variable].is_assigned) continue;
    Names known;
    for (const auto& [other, variable] : *name.neighbours) {
      if (builder.variables[variable].is_assigned) known.push_back(other);
    }
    const std::string& text = builder.model.variables[name.variable];
    throw InputError(name.position, fmt::format("cannot {} '{}': nothing allocates it", name.verb, text),
                     suggest(text, known));
  }
}

void read_persistent(Builder& builder, const yaml::Node& section) {
  for (const yaml::Node* name : section.one_or_many()) {
    if (!expr::is_identifier(name->text())) {
      throw InputError(name->position, fmt::format("'{}' cannot name a persistent buffer", name->text()),
                       "use letters, digits and underscores, and no indices");
    }
    const Variable variable = builder.new_variable(name->text());
    builder.file->persistent[name->text()] = variable;
    builder.model.persistent.insert(variable);
  }
}

AllocStep read_buffers(Builder& builder, const yaml::Node& section) {
  AllocStep step;
  for (const yaml::Entry& entry : section.entries()) step.buffers.push_back(read_buffer(builder, entry));
  return step;
}

FreeStep read_frees(Builder& builder, const yaml::Node& names) { return {read_live_names(builder, "free", names)}; }

AliasStep read_aliases(Builder& builder, const yaml::Node& section) {
  AliasStep step;
  for (const yaml::Entry& entry : section.entries()) {
    step.aliases.push_back({read_assigned_name(builder, "alias", entry.key, entry.position),
                            read_live_names(builder, "alias", *entry.value)});
  }
  return step;
}

}  // namespace vramplan::model
