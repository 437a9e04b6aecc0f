// Shows the engine's replies.

const TONES = { fits: "good", tight: "warning", does_not_fit: "bad" };

function inWords(verdict) {
  return verdict.replaceAll("_", " ");
}

function problem(text) {
  return element("pre", { className: "bad" }, text);
}

function quiet(text) {
  return element("p", { className: "quiet" }, text);
}

function fill(id, ...children) {
  byId(id).replaceChildren(...children);
  byId(id).ariaBusy = false;
}

// The parts of the engine's HTML report, in which it has escaped the user's text.
function partsOf(html) {
  const body = new DOMParser().parseFromString(html, "text/html").body;
  return [...body.children].filter((part) => !part.matches("script, #tip"));
}

function showPrediction(reply) {
  if (reply.error) {
    fill("verdict", problem(reply.error));
    for (const id of ["picture", "detail"]) fill(id);
    return;
  }
  const parts = partsOf(reply.html);
  const isLead = (part) => part.matches("h1, .warning, .bad, h1 + *");
  fill("verdict", ...parts.filter(isLead), ...reply.remarks.map(quiet));
  fill("picture", ...parts.filter((part) => part.matches("figure")));
  fill("detail", ...parts.filter((part) => !part.isConnected));
}

function adviceButton(advice, apply) {
  const pairs = pairsOfFlags(advice.flags ?? "");
  const verdict = element("b", { className: TONES[advice.verdict] ?? "" }, inWords(advice.verdict));
  const saving = advice.saved_bytes > 0 && `saves ${(advice.saved_bytes / 2 ** 30).toFixed(2)} GiB`;
  const effects = [saving, advice.cost && `cost: ${advice.cost}`, advice.flags].filter(Boolean).join(" · ");
  const words = [verdict, `: ${advice.change}`, element("br"), element("small", { className: "quiet" }, effects)];
  return pairs ? element("button", { onclick: () => apply(pairs) }, ...words) : element("p", {}, ...words);
}

function showAdvice(reply, apply) {
  if (reply.error) return fill("advice");
  const { results } = JSON.parse(reply.json);
  const parts = results.flatMap((result) => [
    ...(results.length > 1 ? [element("p", {}, `On ${result.device}:`)] : []),
    ...result.advice.map((advice) => adviceButton(advice, apply)),
    ...(result.advice.length === 0 ? [quiet("No change is advised.")] : []),
  ]);
  fill("advice", ...parts);
}

function showLargest(reply) {
  if (reply.error) return fill("largest", quiet(reply.error));
  fill("largest", ...partsOf(reply.html).filter((part) => part.matches("h1")).map(asParagraph));
}

function asParagraph(heading) {
  return element("p", {}, ...heading.childNodes);
}

function cardButton(card, reply, pick) {
  const verdict = reply.error ? "cannot run" : JSON.parse(reply.json).results[0].verdict;
  const properties = { className: TONES[verdict] ?? "quiet", title: reply.error ?? card.product, onclick: pick };
  return element("button", properties, `${card.name} (${card.sold_as}): ${inWords(verdict)}`);
}

function showExplanation(reply) {
  fill("explanation", ...(reply.error ? [problem(reply.error)] : partsOf(reply.html)));
}
