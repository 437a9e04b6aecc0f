// The question, as plain data, and its three other forms: an address, a request to the engine and a command line.

const OWN_MODEL = "model.yaml";
const CONFIG = "config.json";
const JOBS_WITH_A_SHAPE = ["hf-train", "hf-generate", "vllm", "llama-cpp"];
// The options that a link or a piece of advice may give. Those of KEYED hold K=V, once for each K.
const OPTIONS = ["device", "gpus", "set", "env", "allocator"];
const KEYED = ["set", "env"];
const FIRST_YAML = `params:
  n: 512
buffers:
  field: {shape: [n, n, n], dtype: f32, count: 2}
`;

// `shape` names the model. It is built in, unless `config` has its text or `file` is its GGUF.
function questionAt(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const options = Object.fromEntries(OPTIONS.map((name) => [name, given.getAll(name)]));
  if (options.device.length === 0) options.device = ["rtx-4090"];
  return {
    job: given.get("job") ?? "hf-train",
    shape: given.get("params") ?? "llama-3.2-1b",
    config: given.get("config"),
    file: null,
    yaml: given.get("yaml") ?? FIRST_YAML,
    largest: given.get("largest"),
    options,
  };
}

function hasShape(question) {
  return JOBS_WITH_A_SHAPE.includes(question.job);
}

function optionPairs(question) {
  const shape = hasShape(question) ? [["params", question.shape]] : [];
  return [...shape, ...OPTIONS.flatMap((name) => question.options[name].map((value) => [name, value]))];
}

function addressOf(question) {
  const pairs = [["job", question.job], ...optionPairs(question)];
  if (question.largest) pairs.push(["largest", question.largest]);
  if (question.job === OWN_MODEL) pairs.push(["yaml", question.yaml]);
  if (hasShape(question) && question.config !== null) pairs.push(["config", question.config]);
  return `#${new URLSearchParams(pairs)}`;
}

function filesOf(question) {
  return question.job === OWN_MODEL ? { [OWN_MODEL]: question.yaml } : {};
}

function requestOf(question, command, more = {}) {
  const files = filesOf(question);
  const options = { model: [question.job], ...question.options, ...more };
  if (hasShape(question)) {
    options.params = [question.config === null ? question.shape : CONFIG];
    if (question.config !== null) files[CONFIG] = question.config;
  }
  return { command, options, files, file: hasShape(question) ? question.file : null };
}

function shellWord(text) {
  return /^[\w@%+:,./][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function commandLineOf(question) {
  const flags = optionPairs(question).map(([name, value]) => `--${name} ${shellWord(value)}`);
  return ["vramplan predict", shellWord(question.job), ...flags].join(" ");
}

function keyOf(setting) {
  return setting.split("=")[0];
}

function withoutKey(settings, key) {
  return settings.filter((setting) => keyOf(setting) !== key);
}

function giveOption(question, name, value) {
  const kept = KEYED.includes(name) ? withoutKey(question.options[name], keyOf(value)) : [];
  question.options[name] = [...kept, value];
}

// Reads `--set a=1 --env 'B=c d'` into pairs. Null if it holds anything that the page cannot apply.
function pairsOfFlags(flags) {
  const words = (flags.match(/(?:'[^']*'|[^\s'])+/g) ?? []).map((word) => word.replaceAll("'", ""));
  const pairs = [];
  for (let at = 0; at < words.length; at += 2) pairs.push([words[at].slice(2), words[at + 1]]);
  return pairs.length > 0 && pairs.every(([name, value]) => OPTIONS.includes(name) && value) ? pairs : null;
}
