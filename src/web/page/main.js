// Ties the controls to the question, and the question to its answers.

const LARGEST_CONFIG = 1 << 20; // bytes; a model's config.json has a few thousand
const SETTLING_MS = 150; // so that the long answers are not begun at each stop of a moving slider
const USUALLY_MAXIMIZED = ["batch", "max_model_len", "ctx_size"];

const quick = new Engine(1500); // the verdict and the picture
const thorough = new Engine(300); // advice, the largest value, and every card
let explainer = null;

let question = questionAt(location.hash);
let catalogue = [];
let controls = { model: null, list: [] };
let newest = null; // the copy of the question that was last put to the engine
let settling = null;

function change(edit) {
  edit();
  history.replaceState(null, "", addressOf(question));
  answer();
}

function setParameter(name, value) {
  change(() => {
    question.options.set = withoutKey(question.options.set, name);
    if (value !== "") giveOption(question, "set", `${name}=${value}`);
  });
}

function showValues(settings) {
  for (const { parameter, show } of controls.list) {
    const given = question.options.set.findLast((setting) => keyOf(setting) === parameter.name);
    const value = given?.slice(parameter.name.length + 1) ?? settings[parameter.name];
    if (value !== undefined) show(value);
  }
}

function undoButton(name, value) {
  const undo = () => change(() => (question.options[name] = question.options[name].filter((one) => one !== value)));
  return element("button", { onclick: undo, ariaLabel: `Remove ${value}` }, `${value} ✕`);
}

function showQuestion() {
  const { device, gpus } = question.options;
  choose(byId("job"), question.job);
  choose(byId("shape"), question.shape);
  choose(byId("card"), device[0]);
  byId("other-card").value = "";
  byId("gpus").value = gpus[0] ?? 1;
  if (byId("yaml").value !== question.yaml) byId("yaml").value = question.yaml;
  byId("yaml-field").hidden = question.job !== OWN_MODEL;
  byId("model-field").hidden = !hasShape(question);
  const changed = ["set", "env", "allocator"].flatMap((name) => question.options[name].map((v) => undoButton(name, v)));
  fill("changes", ...device.slice(1).map((card) => undoButton("device", card)), ...changed);
  fill("command", commandLineOf(question));
  showValues({});
}

async function makeControls(ask, asked) {
  const model = JSON.stringify([asked.job, filesOf(asked)]);
  if (model === controls.model) return;
  const reply = await ask({ command: "params", options: { model: [asked.job] }, files: filesOf(asked) });
  const parameters = reply.error ? [] : JSON.parse(reply.json).params;
  const hasMain = parameters.some((parameter) => parameter.main);
  const list = parameters.map((parameter) =>
    controlFor({ ...parameter, main: parameter.main || !hasMain }, (value) => setParameter(parameter.name, value)),
  );
  controls = { model, list };
  for (const { parameter, show } of list) show(parameter.default ?? "");
  fill("main-controls", ...list.filter((one) => one.parameter.main).map((one) => one.row));
  fill("other-controls", ...list.filter((one) => !one.parameter.main).map((one) => one.row));
  const counts = list.map((one) => one.parameter).filter((one) => one.main && Number.isInteger(one.default));
  fill("largest-of", ...counts.map((one) => new Option(one.name)));
}

async function answerQuickly(ask, asked) {
  await makeControls(ask, asked);
  const reply = await ask({ ...requestOf(asked, "predict", { "no-advice": ["true"] }), formats: ["json", "html"] });
  showPrediction(reply);
  byId("verdict").ariaBusy = asked !== newest;
  if (asked !== newest) return;
  if (reply.error) {
    for (const id of ["advice", "largest", "cards"]) fill(id);
    return;
  }
  showValues(JSON.parse(reply.json).results[0].settings);
  settling = setTimeout(() => thorough.run((askAgain) => answerThoroughly(askAgain, asked)), SETTLING_MS);
}

function largestRequest(asked) {
  const names = [...byId("largest-of").options].map((option) => option.value);
  const name = [asked.largest, ...USUALLY_MAXIMIZED, ...names].find((one) => names.includes(one));
  if (!name) return null;
  byId("largest-of").value = name;
  const options = { maximize: [name], set: withoutKey(asked.options.set, name) };
  return { ...requestOf(asked, "solve", options), formats: ["html"] };
}

// Nothing is shown once the question has changed: an old "fits" would be a wrong one.
async function answerThoroughly(ask, asked) {
  const isOld = () => asked !== newest;
  const advised = await ask(requestOf(asked, "predict"));
  if (isOld()) return;
  showAdvice(advised, (pairs) => change(() => pairs.forEach(([name, value]) => giveOption(question, name, value))));

  const request = largestRequest(asked);
  const largest = request ? await ask(request) : { error: "The model has no parameter to raise." };
  if (isOld()) return;
  showLargest(largest);

  const more = quiet("working…");
  fill("cards", more);
  for (const card of catalogue) {
    const reply = await ask(requestOf(asked, "predict", { device: [card.name], "no-advice": ["true"] }));
    if (isOld()) return;
    more.before(cardButton(card, reply, () => change(() => giveOption(question, "device", card.name))));
  }
  more.remove();
}

function answer() {
  showQuestion();
  clearTimeout(settling);
  for (const id of ["verdict", "advice", "largest", "cards"]) byId(id).ariaBusy = true;
  const asked = (newest = structuredClone(question));
  quick.run((ask) => answerQuickly(ask, asked));
}

function useModel(shape, config = null, file = null) {
  fill("model-problem");
  change(() => Object.assign(question, { shape, config, file }));
}

async function useFile(file) {
  if (!file || !hasShape(question)) return;
  if (/\.gguf$/i.test(file.name)) return useModel(file.name, null, file);
  if (file.size > LARGEST_CONFIG) return fill("model-problem", `${file.name} is too large to be a config.json.`);
  useModel(file.name, await file.text());
}

async function lookUp(name) {
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(name)) return fill("model-problem", "A name on the Hub is OWNER/MODEL.");
  try {
    const reply = await fetch(`https://huggingface.co/${name}/resolve/main/config.json`, { credentials: "omit" });
    if (!reply.ok) throw new Error(`the Hub answered ${reply.status}`);
    useModel(name, await reply.text());
  } catch (error) {
    const hint = "If the model is gated or has no config.json, download that or its GGUF, and drop it here.";
    fill("model-problem", `${name} was not read: ${error.message}. ${hint}`);
  }
}

function explain(log) {
  explainer ??= new Engine(1500);
  const request = { command: "explain", options: { log: ["error.log"] }, files: { "error.log": log }, formats: ["html"] };
  explainer.run(async (ask) => (log.trim() === "" ? fill("explanation") : showExplanation(await ask(request))));
}

function listen() {
  const onEdit = (id, edit) => (byId(id).onchange = () => change(() => edit(byId(id).value)));
  onEdit("job", (job) => {
    Object.assign(question, { job, largest: null });
    Object.assign(question.options, { set: [], env: [], allocator: [] });
  });
  onEdit("card", (card) => (question.options.device = [...new Set([card, ...question.options.device.slice(1)])]));
  onEdit("other-card", (card) => (question.options.device = [...new Set([...question.options.device, card])]));
  onEdit("gpus", (count) => (question.options.gpus = ["", "1"].includes(count) ? [] : [count]));
  onEdit("largest-of", (name) => (question.largest = name));
  byId("shape").onchange = () => useModel(byId("shape").value);
  byId("yaml").oninput = () => change(() => (question.yaml = byId("yaml").value));
  byId("log").oninput = () => explain(byId("log").value);
  byId("file").onchange = () => useFile(byId("file").files[0]);
  byId("hub").onsubmit = (event) => {
    event.preventDefault();
    lookUp(byId("hub-name").value.trim());
  };
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    if (event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    useFile(event.dataTransfer.files[0]);
  };
  onhashchange = () => {
    question = questionAt(location.hash);
    answer();
  };
}

async function start(ask) {
  const reply = await ask({ command: "devices" });
  if (reply.error) return fill("verdict", problem(reply.error));
  catalogue = JSON.parse(reply.json).devices.sort((a, b) => b.total_bytes - a.total_bytes);
  const byName = catalogue.toSorted((a, b) => a.name.localeCompare(b.name));
  const cards = () => byName.map((card) => new Option(`${card.name} (${card.sold_as})`, card.name));
  fill("card", ...cards());
  fill("other-card", new Option("compare with…", ""), ...cards());
  fill("shape", ...BUILT_IN.shapes.map((name) => new Option(name)));
  fill("examples", ...BUILT_IN.examples.map((name) => new Option(name)));
  listen();
  answer();
}

quick.run(start);
