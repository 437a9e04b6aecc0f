// Makes each rank's process: its GPUs, its layers, its allocator and its events.
#include "model/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/option.hpp"
#include "core/quantity.hpp"
#include "model/cautions.hpp"
#include "model/parameters.hpp"
#include "model/reach.hpp"
#include "model/run/expand.hpp"
#include "model/run/step_count.hpp"
#include "model/visible_gpus.hpp"

namespace vramplan::model {
namespace {

constexpr Bytes kMaxGranularity = kGiB;
constexpr Count kMaxHandles = 1024;
constexpr std::size_t kFewParameters = 8;  // a report gives them all

std::optional<Bytes> granularity_of(const MaybeExpression& figure, const expr::Scope& scope) {
  if (!figure) return std::nullopt;
  const Bytes size = figure->size(scope);
  if (size < 1 || size > kMaxGranularity)
    throw InputError(figure->position(), "a granularity must be from 1 B to 1 GiB");
  return size;
}

std::vector<Library> handles_of(const ContextSpec& context, const expr::Scope& scope) {
  std::vector<Library> handles;
  for (const auto& [library, count] : context.libraries) {
    const Count wanted = count ? count->count(scope) : 1;
    if (wanted > kMaxHandles)
      throw LimitError(count->position(), fmt::format("a library is limited to {} handles", with_commas(kMaxHandles)));
    handles.insert(handles.end(), static_cast<std::size_t>(wanted), library);
  }
  return handles;
}

template <typename Item>
std::vector<Item> joined(std::vector<Item> first, const std::vector<Item>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Settings env_of(const Request& request) { return with_variables(request.model->env, request.env); }

Request for_node(Request request, const InstalledGpus& node) {
  const Model& model = *request.model;
  if (model.on_fewer_gpus && std::ssize(visibility_of(env_of(request), node).places) < model.recorded_gpus)
    request.model = ModelPtr(model.on_fewer_gpus);
  return request;
}

expr::Value free_of(const InstalledGpus& node, const std::vector<int>& places) {
  std::vector<expr::Value> free;
  free.reserve(places.size());
  for (const int place : places) free.emplace_back(node[static_cast<std::size_t>(place)].free);
  return expr::Value(std::move(free));
}

// Rank 0's values, which cost far less than a job.
expr::Scope first_scope_of(const Request& request, const InstalledGpus& node) {
  const Settings env = env_of(request);
  const std::vector<int> places = visibility_of(env, node).places;
  return Parameters(request.model, request.parameters, request.records)
      .scope({.card = node[static_cast<std::size_t>(places.front())].card,
              .gpus = std::ssize(places),
              .env = env,
              .free = free_of(node, places)});
}

// A request on one node, from which each rank's process is made.
class BoundRequest {
 public:
  BoundRequest(const Request& request, const InstalledGpus& node)
      : request_(for_node(request, node)),
        model_(*request_.model),
        parameters_(request_.model, request.parameters, request.records),
        reach_(reach_of(model_, parameters_)),
        env_(env_of(request)),
        visibility_(visibility_of(env_, node)),
        free_(free_of(node, visibility_.places)) {
    for (const int gpu : visible()) {
      const CardFacts& card = node[static_cast<std::size_t>(gpu)].card;
      card_of_.push_back(static_cast<std::size_t>(std::find(cards_.begin(), cards_.end(), card) - cards_.begin()));
      if (card_of_.back() == cards_.size()) cards_.push_back(card);
    }
    first_scope_ = evaluate_on(cards_.front(), 0);
    if (model_.ranks) {
      ranks_ = model_.ranks->count(scope(0));
      if (ranks_ < 1 || ranks_ > kMaxRanks) {
        throw InputError(model_.ranks->position(), fmt::format("`ranks` must be from 1 to {}", with_commas(kMaxRanks)));
      }
    }
  }

  [[nodiscard]] const std::vector<int>& visible() const { return visibility_.places; }
  [[nodiscard]] Count ranks() const { return ranks_; }
  [[nodiscard]] const Reach& reach() const { return reach_; }

  void add_cautions(Job& job) const {
    job.warnings = joined(model_.warnings, reach_.warnings);
    for (const Setting& own : model_.env) {
      if (find_setting(env_, own.key) == nullptr)
        job.warnings.push_back(fmt::format("{}={} is ignored, since {} gives that variable under its other name",
                                           own.key, own.value, option("env")));
    }
    for (const Doubts& some : {request_.doubts, model_.doubts, parameters_.doubts(), reach_.doubts, visibility_.doubts,
                               doubts_of_cards(model_, cards_)})
      job.doubts = joined(std::move(job.doubts), some);
    if (!model_.recorded_allocators.empty())
      job.doubts = joined(std::move(job.doubts), doubts_of_recorded_allocators(model_, allocator(scope(0))));
    if (model_.one_rank_per_gpu && ranks_ > gpus())
      job.cannot_run = fmt::format("it needs a GPU for each of its {} ranks, and has {}", ranks_, gpus());
    for (const CardFacts& card : cards_) apply_checks(model_, reach_, scope_on(card, 0), job);
  }

  [[nodiscard]] std::vector<Output> outputs() const {
    std::vector<Output> outputs;
    if (model_.outputs.empty()) return outputs;
    const expr::Scope first_rank = scope(0);
    for (const auto& [name, expression] : model_.outputs) {
      const expr::Value value = expression.value(first_rank);
      outputs.push_back({name, value.text(), value.is_number() ? std::optional(value.number()) : std::nullopt});
    }
    return outputs;
  }

  [[nodiscard]] std::vector<Output> settings() const {
    std::vector<Output> settings;
    for (const Parameter& parameter : model_.parameters) {
      const bool is_chosen = std::ranges::count(request_.chosen, parameter.name) > 0;
      if (parameter.is_record || (parameter.is_derived && !is_chosen)) continue;
      const expr::Value& value = *first_scope_[parameter.symbol];
      settings.push_back({parameter.name, spelling_of(parameter, value), number_spelt(parameter, value),
                          is_chosen || parameter.is_shown || model_.parameters.size() <= kFewParameters});
    }
    return settings;
  }

  [[nodiscard]] std::string command() const {
    Names words;
    for (const auto& [when, part] : model_.command) {
      if (!when || when->holds(first_scope_)) words.push_back(part.text(first_scope_));
    }
    return join(words, " ");
  }

  // On the rank's own card.
  [[nodiscard]] expr::Scope scope(Count rank) const {
    return scope_on(cards_[card_of_[static_cast<std::size_t>(rank % gpus())]], rank);
  }

  [[nodiscard]] Count count_layers() const {
    Count layers = 0;
    for (Count rank = 0; rank < ranks_ && model_.names_layers; ++rank) {
      layers = std::max(layers, expand(inputs(rank, scope(rank)), [](const Event&) { return true; }));
    }
    return layers;
  }

  void assign_layers() {
    std::vector<Count> layers = request_.layers;
    if (layers.empty() && (!model_.names_layers || gpus() == 1)) return;
    const Count total = request_.layer_count ? *request_.layer_count : count_layers();
    if (layers.empty()) layers = even_layers(total, gpus());
    if (std::ssize(layers) != gpus()) {
      throw InputError(fmt::format("{} has {}, and the process sees {}", option("layers"),
                                   plural(std::ssize(layers), "count"), plural(gpus(), "GPU")));
    }
    std::partial_sum(layers.begin(), layers.end(), std::back_inserter(layer_ends_), checked_add);
    if (layer_ends_.back() != total) {
      throw InputError(fmt::format("{} adds up to {}, and the model has {}", option("layers"), layer_ends_.back(),
                                   plural(total, "layer")));
    }
  }

  [[nodiscard]] Process process(Count rank) const {
    const expr::Scope own = scope(rank);
    const Granularity& granularity = model_.granularity;
    const MaybeExpression& overhead = model_.context.overhead;
    return {.allocator = allocator(own),
            .libraries = handles_of(model_.context, own),
            .overrides = {.overhead = overhead ? std::optional(overhead->size(own)) : std::nullopt,
                          .alignment = granularity_of(granularity.alignment, own),
                          .page = granularity_of(granularity.page, own),
                          .heap_granularity = granularity_of(granularity.heap, own)},
            .labels = model_.labels.size(),
            .events = [inputs = inputs(rank, own)](const EventSink& sink) { expand(inputs, sink); },
            .has_driver_calls = model_.has_driver_calls,
            .uncertainty = model_.uncertainty ? model_.uncertainty->size(own) : 0,
            .cache_uncertainty = model_.dry_run ? model_.dry_run->cache_uncertainty : 0,
            .borrows = model_.dry_run && model_.dry_run->borrows,
            .world = ranks_ == 1 && (reach_.traits.chooses_gpus || reach_.traits.has_layers) ? gpus() : ranks_};
  }

 private:
  [[nodiscard]] Count gpus() const { return std::ssize(visible()); }

  [[nodiscard]] ProcessInputs inputs(Count rank, const expr::Scope& own) const {
    count_events(model_, own, reach_.ranks_alike ? 1 : ranks_, request_.event_limit);
    ProcessInputs inputs{.model = request_.model,
                         .scopes = {own},
                         .gpus = static_cast<int>(gpus()),
                         .home = static_cast<int>(rank % gpus()),
                         .layer_ends = layer_ends_,
                         .event_limit = request_.event_limit,
                         .rank = rank};
    if (cards_.size() > 1 && (reach_.traits.chooses_gpus || reach_.traits.has_layers)) {
      inputs.scopes.clear();
      for (const CardFacts& card : cards_) inputs.scopes.push_back(scope_on(card, rank));
      inputs.scope_of = card_of_;
    }
    return inputs;
  }

  [[nodiscard]] expr::Scope scope_on(const CardFacts& card, Count rank) const {
    return rank == 0 && card == cards_.front() ? first_scope_ : evaluate_on(card, rank);
  }
  [[nodiscard]] expr::Scope evaluate_on(const CardFacts& card, Count rank) const {
    return parameters_.scope({.card = card, .rank = rank, .gpus = gpus(), .env = env_, .free = free_});
  }

  [[nodiscard]] AllocatorChoice allocator(const expr::Scope& scope) const {
    AllocatorChoice choice{
        request_.allocator ? request_.allocator->kind : model_.allocator, {}, env_, model_.shows_libraries};
    if (choice.kind == model_.allocator) {
      for (const auto& [written, value] : model_.allocator_settings) {
        Setting& setting = choice.settings.emplace_back(written);
        if (value) setting.value = value->value(scope).text();
      }
    }
    if (request_.allocator) {
      const Settings& given = request_.allocator->settings;
      choice.settings.insert(choice.settings.end(), given.begin(), given.end());
    }
    return choice;
  }

  Request request_;
  const Model& model_;
  Parameters parameters_;
  Reach reach_;
  Settings env_;
  Visibility visibility_;
  expr::Value free_;
  expr::Scope first_scope_;           // rank 0's, which much is read from
  std::vector<CardFacts> cards_;      // the different ones
  std::vector<std::size_t> card_of_;  // for each visible GPU
  Count ranks_ = 1;
  std::vector<Count> layer_ends_;
};

}  // namespace

Job make_job(const Request& request, const InstalledGpus& node) {
  const auto bound = std::make_shared<BoundRequest>(request, node);
  bound->assign_layers();
  const Model& model = *request.model;
  const Reach& reach = bound->reach();
  Job job{.name = model.name,
          .visible = bound->visible(),
          .ranks = bound->ranks(),
          .ranks_alike = reach.ranks_alike,
          .process = [bound](Count rank) { return bound->process(rank); },
          .sources = request.sources,
          .settings = [bound] { return bound->settings(); },
          .outputs = bound->outputs(),
          .command = bound->command(),
          .traits = reach.traits};
  bound->add_cautions(job);
  return job;
}

std::vector<Count> even_layers(Count layers, Count gpus) {
  std::vector<Count> counts(static_cast<std::size_t>(gpus), layers / gpus);
  std::fill_n(counts.begin(), layers % gpus, layers / gpus + 1);
  return counts;
}

Count count_layers(const Request& request, const InstalledGpus& node) {
  return BoundRequest(request, node).count_layers();
}

std::vector<std::pair<std::string, expr::Value>> parameter_values(const Request& request, const InstalledGpus& node) {
  const expr::Scope scope = BoundRequest(request, node).scope(0);
  std::vector<std::pair<std::string, expr::Value>> values;
  for (const Parameter& parameter : request.model->parameters) {
    if (parameter.is_derived && find_setting(request.parameters, parameter.name) == nullptr) continue;
    values.emplace_back(parameter.name, *scope[parameter.symbol]);
  }
  return values;
}

std::pair<std::optional<Number>, std::optional<Number>> parameter_bounds(const Request& request,
                                                                         const Parameter& parameter,
                                                                         const InstalledGpus& node) {
  Settings settings = request.parameters;
  if (!parameter.value) settings.push_back({parameter.name, "1"});
  const expr::Scope scope =
      Parameters(request.model, settings, request.records)
          .scope_without(parameter, {.card = node.front().card, .gpus = std::ssize(node), .env = env_of(request)});
  if (parameter.range && parameter.range->can_evaluate(scope)) {
    const expr::Value ends = parameter.range->value(scope);
    if (!ends.is_list() || ends.items().size() != 2)
      throw InputError(parameter.range->position(), "a `range` is a list of two numbers");
    return {ends.items()[0].number(), ends.items()[1].number()};
  }
  return {bound_in(scope, parameter.min), bound_in(scope, parameter.max)};
}

Settings advised_settings(const AdvisedChange& change, const Request& request, const InstalledGpus& node) {
  const expr::Scope scope = first_scope_of(request, node);
  Settings settings;
  if (change.when && !change.when->holds(scope)) return settings;
  for (const auto& [name, expression] : change.settings) {
    const Parameter* parameter = request.model->parameter_for(name);
    const expr::Value value = expression.value(scope);
    if (parameter != nullptr && value == *scope[parameter->symbol]) continue;
    settings.push_back({name, parameter != nullptr ? spelling_of(*parameter, value) : value.text(),
                        expression.position(), expression.position()});
  }
  return settings;
}

std::string advised_text(const AdvisedChange& change, const Request& request, const InstalledGpus& node) {
  return change.change.text(first_scope_of(request, node));
}

AllocatorChoice parse_allocator(std::string_view text, const Position& position) {
  NamedSettings named = parse_named_settings(text, position);
  return {located(position, [&] { return kAllocatorKinds.parse(named.name); }), std::move(named.settings), {}};
}

}  // namespace vramplan::model
