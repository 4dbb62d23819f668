// Text reaches the page through text nodes only, never as markup.

const $ = (id) => document.getElementById(id);
const EXAMPLES = {
  translate: "Mein Bruder hat gestern ein neues Fahrrad gekauft.",
  transduce: "wordshape",
  classify: "Call now to claim your free prize!",
};

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

async function call(route, body) {
  const request = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`v1/${route}`, request);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function offer(select, names, chosen) {
  select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

// Redraws a section on input. One update runs at a time, and the last input always gets its own.
function keepCurrent(section, update) {
  let isStale = false;
  async function refresh() {
    isStale = true;
    if (section.ariaBusy === "true") return;
    section.ariaBusy = "true";
    while (isStale) {
      isStale = false;
      const message = await update().then(() => "", (error) => error.message);
      $(`${section.id}-error`).textContent = message;
    }
    section.ariaBusy = "false";
  }
  section.hidden = false;
  section.addEventListener("input", refresh);
  refresh();
}

async function showOutputs(side, inputs) {
  const places = side.querySelectorAll(".text");
  try {
    const { results } = await call("predict", { model: side.querySelector("select").value, inputs });
    results.forEach(({ output }, at) => (places[at].textContent = output));
    places[1].classList.toggle("changed", results[0].output !== results[1].output);
    side.querySelector(".warnings").textContent = results[1].warnings?.join("; ") ?? "";
  } catch (error) {
    places.forEach((place) => place.replaceChildren());
    throw error;
  }
}

function glyph({ character, resembles, pixels }, size) {
  const canvas = Object.assign(element("canvas"), { width: size, height: size, role: "img" });
  const ink = Uint8ClampedArray.from(pixels.flatMap((value) => [0, 0, 0, value]));
  canvas.getContext("2d").putImageData(new ImageData(ink, size), 0, 0);
  canvas.ariaLabel = character;
  const item = element("li", canvas, resembles);
  item.classList.toggle("foreign", resembles !== character);
  return item;
}

async function showGlyphs(model, text) {
  $("seen").hidden = !model;
  if (!model) return;
  const start = [...text].slice(0, 100).join("");
  const { glyphs, size } = await call("glyphs", { model: model.name, text: start });
  $("glyphs").dir = getComputedStyle($("noisy")).direction;
  $("seer").textContent = model.name;
  $("glyphs").replaceChildren(...glyphs.map((each) => glyph(each, size)));
}

function setUpStress(models, kinds) {
  const names = models.map((model) => model.name);
  const rival = models.slice(1).find((model) => model.task === models[0].task) ?? models[1];
  const sides = [models[0], rival].filter(Boolean).map((model) => {
    const side = $("side").content.firstElementChild.cloneNode(true);
    offer(side.querySelector("select"), names, model.name);
    return side;
  });
  $("sides").append(...sides);
  $("text").value = EXAMPLES[models[0].task];
  offer($("kind"), kinds, "lookalike");
  keepCurrent($("stress"), async () => {
    const [text, kind, rate] = [$("text").value, $("kind").value, $("rate").value];
    $("percent").textContent = `${rate}%`;
    const [{ output }] = (await call("noise", { inputs: [text], kind, rate: rate / 100 })).results;
    $("noisy").textContent = output;
    const chosen = sides.map((side) => models[side.querySelector("select").selectedIndex]);
    await Promise.all([
      ...sides.map((side) => showOutputs(side, [text, output])),
      showGlyphs(chosen.find((model) => model.has_glyphs), output),
    ]);
  });
}

function showLattice({ source, target, visits, path }) {
  const heading = (symbol, scope) =>
    Object.assign(element("th", symbol?.replace(" ", "␣") || (symbol === "" ? "#" : "")), { scope });
  const best = new Set(path.map(String));
  const rows = visits.map((chances, i) => {
    const cells = chances.map((chance, j) => {
      const cell = element("td", chance >= 0.01 ? Math.round(100 * chance) : "");
      cell.style.setProperty("--chance", chance);
      cell.classList.toggle("best", best.has(`${i},${j}`));
      return cell;
    });
    return element("tr", heading(source[i - 1], "row"), ...cells);
  });
  $("lattice").replaceChildren(
    element("caption", "The chance, in percent, that a script passes each cell. The best is outlined."),
    element("tr", ...[null, null, ...target].map((symbol) => heading(symbol, "col"))),
    ...rows,
  );
}

function showScript({ source, target, probability, edits }) {
  const isolated = (text) => element("bdi", text.replaceAll(" ", "␣"));
  const verdict = probability === null ? "" : `: probability ${probability.toFixed(2)}`;
  $("verdict").replaceChildren(element("bdi", source), " / ", element("bdi", target), verdict);
  const items = edits.map((edit) => {
    const sign = { insert: "+", delete: "−", substitute: "→" }[edit.operation];
    const [before, after] = edit.target ? [edit.source, edit.target] : ["", edit.source];
    const shown = element("span", isolated(before), sign, isolated(after));
    return element("li", shown, element("small", edit.probability.toFixed(2)));
  });
  $("script").replaceChildren(...items);
}

function setUpPair(models) {
  offer($("aligner"), models.map((model) => model.name));
  [$("source").value, $("target").value] = models[0].task === "match" ? ["Moskau", "Москва"] : ["queue", ""];
  keepCurrent($("pair"), async () => {
    const model = models[$("aligner").selectedIndex];
    const [source, target] = [$("source").value.trim(), $("target").value.trim()];
    const isTransducer = model.task === "transduce";
    const hasFeatures = isTransducer && model.fields > 1;
    $("with-features").hidden = !hasFeatures;
    $("target").placeholder = isTransducer ? "The model's own output" : "";
    for (const id of ["verdict", "script", "lattice"]) $(id).replaceChildren();
    if (!source || !(target || isTransducer)) return;
    const given = hasFeatures ? [source, $("features").value] : source;
    const found = await call("explain", { model: model.name, source: given, target: target || null });
    showScript(found);
    showLattice(found.lattice);
  });
}

const { models, noise } = await call("models");
const readers = models.filter((model) => model.fields === 1);
const aligners = models.filter((model) => ["match", "transduce"].includes(model.task));
if (readers.length) setUpStress(readers, noise);
if (aligners.length) setUpPair(aligners);
