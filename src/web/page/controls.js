// A control for each of a model's parameters. Text enters the page only as text nodes.

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Shows a value in a list, even one that the list did not offer.
function choose(select, value) {
  if (![...select.options].some((option) => option.value === value)) select.append(new Option(value, value));
  select.value = value;
}

// Where a slider stops: hundredths for a fraction, and otherwise 1, 2, 3, 4, 6, 8, 12 and so on.
function stopsOf({ min, max, default: usual }) {
  if (max !== null && max <= 1) return [...Array(101).keys()].map((n) => n / 100).filter((n) => n >= min && n <= max);
  const least = min ?? Math.min(usual, 1);
  const most = max ?? (usual > 0 ? Math.max(128 * usual, 256) : 2 ** 17);
  const stops = [least, usual, most];
  for (let power = 1; power < most; power *= 2) stops.push(power, Math.floor(1.5 * power));
  return [...new Set(stops)].filter((stop) => stop >= least && stop <= most).sort((a, b) => a - b);
}

function sliderFor(parameter, set) {
  const stops = stopsOf(parameter);
  const slider = element("input", { type: "range", min: 0, max: stops.length - 1, ariaLabel: parameter.name });
  slider.oninput = () => set(stops[slider.value]);
  const show = (value) => {
    slider.value = stops.findLastIndex((stop) => stop <= value);
    slider.ariaValueText = value;
  };
  return { input: slider, show };
}

function fieldFor(parameter, set) {
  if (typeof parameter.default === "boolean") {
    const box = element("input", { type: "checkbox", onchange: () => set(box.checked) });
    return { input: box, show: (value) => (box.checked = String(value) === "true") };
  }
  const takesNumbers = parameter.min !== null || parameter.max !== null;
  if (parameter.choices.length > 0 && !takesNumbers) {
    const list = element("select", { onchange: () => set(list.value) });
    list.append(...parameter.choices.map((choice) => new Option(choice, choice)));
    return { input: list, show: (value) => choose(list, String(value)) };
  }
  const text = element("input", { spellcheck: false, onchange: () => set(text.value.trim()) });
  // An answer that arrives while the user types must not overwrite the text.
  let shown = "";
  const show = (value) => {
    if (document.activeElement !== text || text.value === shown) text.value = value;
    shown = String(value);
  };
  return { input: text, show };
}

// `set` is given the new value, or "" for the default.
function controlFor(parameter, set) {
  const parts = [fieldFor(parameter, set)];
  if (parameter.main && typeof parameter.default === "number") parts.push(sliderFor(parameter, set));
  parts[0].input.id = `set-${parameter.name}`;
  const label = element("label", { htmlFor: parts[0].input.id }, parameter.name);
  const row = element("div", { className: "control" }, label, ...parts.map((part) => part.input));
  if (parameter.doc) row.append(element("small", { className: "quiet" }, parameter.doc));
  return { parameter, row, show: (value) => parts.forEach((part) => part.show(value)) };
}
