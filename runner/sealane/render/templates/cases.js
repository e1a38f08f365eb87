// The case table. Only one page of rows is ever in the document, and case text goes in as text nodes alone.
"use strict";
(() => {
  const PAGE = 100;
  const SEARCHED = ["outcome", "status", "reason", "marks", "confidence", "input", "gold", "answer", "served", "why", "tags", "expect"];
  const SEVERITY = ["wrong", "error", "declined", "quarantined", "correct"];
  const TRACE_LEFT_OUT = 1;

  const byId = (id) => document.getElementById(id);
  const cases = JSON.parse(byId("case-data").textContent).map((values, index) => {
    const [outcome, split, id, input, gold, answer, status, tags, served, confidence, reason, marks, why, expect, isJson] = values;
    return { index, outcome, split, id, input, gold, answer, status, tags, served, confidence, reason, marks, why, expect, isJson };
  });
  let traces; // parsed when a row is first opened
  const search = byId("search");
  const filters = [...document.querySelectorAll("#browser select")];
  const headings = [...document.querySelectorAll("#browser th")];
  const opened = new Set(); // in the order of opening
  let ordered = cases, matching = cases, page = 0;

  const number = (count) => count.toLocaleString("en-US");
  const key = (item) => `${item.split}/${item.id}`;

  // Neither letter case nor Unicode form tells two spellings apart.
  const folded = (text) => text.normalize("NFKC").toLowerCase();

  // A value in JSON is found as it is shown, and as it reads with its escapes undone.
  function searchText(item) {
    const shown = folded([key(item), ...SEARCHED.map((name) => item[name])].join("\n"));
    return shown.includes("\\") ? `${shown}\n${shown.replace(/\\(["\\])/g, "$1")}` : shown;
  }

  function sharedStart(first, second) {
    let at = 0;
    while (at < first.length && first[at] === second[at]) at++;
    return at;
  }

  // A cell shows a few words, so a long start that tells nothing gives way to the place where texts part.
  function from(text, shared) {
    if (shared < 16) return text.slice(0, 200);
    const start = shared - 6 - /[\udc00-\udfff]/.test(text[shared - 6]);
    return "…" + text.slice(start, start + 200);
  }

  function cellTexts(item, sharedInput) {
    const isWrong = item.outcome !== "correct" && item.gold !== item.answer;
    const shared = isWrong ? sharedStart(item.gold, item.answer) : 0;
    return {
      split: item.split, confidence: String(item.confidence ?? ""),
      input: from(item.input, sharedInput), gold: from(item.gold, shared), answer: from(item.answer, shared),
    };
  }

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    if (children.length === 1 && typeof children[0] === "string") made.dir = "auto";
    made.append(...children);
    return made;
  }

  // Parsing the JSON would round large integers, so it is indented token by token.
  function indented(json) {
    let depth = 0;
    const line = () => "\n" + "  ".repeat(Math.max(depth, 0));
    return json.replace(/"(?:[^"\\]|\\.)*"?|\[\]|\{\}|[[\]{}]|, /g, (token) => {
      if (token === "{" || token === "[") return depth++, token + line();
      if (token === "}" || token === "]") return depth--, line() + token;
      return token === ", " ? "," + line() : token;
    });
  }

  const structured = (json) => (json.length > 60 && "[{".includes(json[0]) ? indented(json) : json);

  function detailRow(item) {
    traces ??= JSON.parse(byId("trace-data").textContent);
    const stored = traces[item.index];
    const trace = stored === TRACE_LEFT_OUT ? "(left out, to keep this page small)" : stored && indented(stored);
    const facts = {
      why: item.why, input: item.isJson ? indented(item.input) : item.input,
      gold: structured(item.gold), answer: structured(item.answer), served: item.served,
      status: item.status, confidence: item.confidence, expect: item.expect, tags: item.tags?.join(", "),
      marked: item.marks?.join(", "), trace: trace || null,
    };
    const link = element("a", "", key(item));
    link.href = "#case=" + encodeURIComponent(key(item)).replaceAll("%2F", "/");
    const list = element("dl", "facts", element("dt", "", "link"), element("dd", "", link));
    for (const [name, value] of Object.entries(facts)) {
      if (value != null) list.append(element("dt", "", name), element("dd", "value", String(value)));
    }
    const cell = element("td", "", list);
    cell.colSpan = headings.length;
    return element("tr", "detail", cell);
  }

  function caseRows(item, sharedInput) {
    const opener = element("button", "opener", item.id);
    opener.type = "button";
    opener.setAttribute("aria-expanded", opened.has(item));
    const content = { ...cellTexts(item, sharedInput), id: opener, outcome: element("span", `badge ${item.outcome}`, item.outcome) };
    const row = element("tr", "case", ...headings.map(({ dataset: { field } }) =>
      element("td", `column-${field}`, content[field])));
    row.addEventListener("click", (event) => {
      if (event.target !== opener && String(getSelection())) return;
      if (opened.delete(item)) row.nextSibling.remove();
      else opened.add(item), row.after(detailRow(item));
      opener.setAttribute("aria-expanded", opened.has(item));
      writeAddress();
    });
    return opened.has(item) ? [row, detailRow(item)] : [row];
  }

  function draw() {
    const start = page * PAGE, visible = matching.slice(start, start + PAGE);
    const isFiltered = Boolean(search.value) || filters.some((filter) => filter.value);
    const inputs = new Set(visible.map((item) => item.input));
    const sharedInput = inputs.size > 1 ? Math.min(...[...inputs].map((text) => sharedStart(text, visible[0].input))) : 0;
    byId("rows").replaceChildren(...visible.flatMap((item) => caseRows(item, sharedInput)));
    byId("shown").textContent = visible.length
      ? `${number(start + 1)}–${number(start + visible.length)} of ${number(matching.length)}` +
        (isFiltered ? ` matching, out of ${number(cases.length)}` : "")
      : `No case matches, out of ${number(cases.length)}`;
    byId("clear").hidden = !isFiltered;
    byId("previous").disabled = page === 0;
    byId("next").disabled = start + PAGE >= matching.length;
  }

  function applyFilters() {
    const words = folded(search.value).split(/\s+/).filter(Boolean);
    matching = ordered;
    for (const { value, dataset: { field } } of filters.filter((filter) => filter.value)) {
      const wanted = JSON.parse(value);
      matching = matching.filter(({ [field]: own }) => (Array.isArray(own) ? own.includes(wanted) : own === wanted));
    }
    if (words.length) {
      matching = matching.filter((item) => {
        item.text ??= searchText(item);
        return words.every((word) => item.text.includes(word));
      });
    }
    page = 0;
    draw();
  }

  function clearFilters() {
    for (const control of [search, ...filters]) control.value = "";
    applyFilters();
  }

  // Numbers sort by value and before text, and within text c2 comes before c10.
  function sortKey(item, field) {
    const value = item[field];
    if (field === "outcome") return SEVERITY.indexOf(value);
    if (value == null || value === "") return -Infinity;
    return Number.isFinite(Number(value))
      ? Number(value)
      : value.slice(0, 100).toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, "0"));
  }

  // With no heading, the cases return to the order that they came in.
  function sortBy(heading, sign) {
    for (const other of headings) other.removeAttribute("aria-sort");
    ordered = cases;
    if (!heading) return;
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = (a, b) => (typeof a !== typeof b ? (typeof a === "number" ? -1 : 1) : a < b ? -1 : +(a > b));
    const { field } = heading.dataset;
    ordered = cases
      .map((item) => [sortKey(item, field), item])
      .sort((a, b) => sign * compare(a[0], b[0]))
      .map((pair) => pair[1]);
  }

  function fillFilter(filter) {
    const counts = new Map();
    const { field } = filter.dataset;
    for (const { [field]: own } of cases) {
      for (const value of Array.isArray(own) ? own : own == null ? [] : [own]) {
        counts.set(value, (counts.get(value) ?? 0) + 1);
      }
    }
    // A list of many thousands would be slow and of no use. Search finds the rest.
    const values = [...counts.keys()].slice(0, 500);
    for (const value of field === "outcome" ? values : values.sort()) {
      filter.add(new Option(`${value.slice(0, 60)} (${number(counts.get(value))})`, JSON.stringify(value)));
    }
    filter.parentElement.hidden = counts.size === 0;
  }

  // The address names all that is on screen, so that a copy of it shows the same.
  function writeAddress() {
    const sorted = headings.find((heading) => heading.hasAttribute("aria-sort"));
    const visible = matching.slice(page * PAGE, (page + 1) * PAGE);
    const open = [...opened].findLast((item) => visible.includes(item));
    const state = [
      ["case", open && key(open)],
      ["q", search.value],
      ...filters.map(({ value, dataset: { field } }) => [field, value && JSON.parse(value)]),
      ["sort", sorted && (sorted.getAttribute("aria-sort") === "descending" ? "-" : "") + sorted.dataset.field],
      ["page", !open && page > 0 && String(page + 1)],
      ["change", document.querySelector('.kinds :checked:not([value="all"])')?.value],
    ].filter(([, value]) => value);
    const pairs = state.map(([name, value]) => `${name}=${encodeURIComponent(value).replaceAll("%2F", "/")}`);
    history.replaceState(null, "", pairs.length ? `#${pairs.join("&")}` : location.href.split("#")[0]);
  }

  function readAddress() {
    if (location.hash && !location.hash.includes("=")) return; // It names a section.
    const state = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
    search.value = state.get("q") ?? "";
    for (const filter of filters) {
      const wanted = state.get(filter.dataset.field), value = wanted === null ? "" : JSON.stringify(wanted);
      // A value that no case has must match nothing, and not everything.
      if (![...filter.options].some((option) => option.value === value)) filter.add(new Option(wanted, value));
      filter.value = value;
      filter.parentElement.hidden &&= !value;
    }
    for (const kind of document.querySelectorAll(".kinds input")) kind.checked = kind.value === (state.get("change") ?? "all");
    const sort = state.get("sort") ?? "";
    sortBy(headings.find((heading) => heading.dataset.field === sort.replace("-", "")), sort[0] === "-" ? -1 : 1);
    applyFilters();
    if (state.has("case")) return showCase(state.get("case"));
    page = Math.max(Math.min(parseInt(state.get("page")) || 1, Math.ceil(matching.length / PAGE)) - 1, 0);
    draw();
    if (location.hash) byId([...state.keys()].join() === "change" ? "changes" : "cases")?.scrollIntoView();
  }

  function showCase(wanted) {
    const item = cases.find((candidate) => key(candidate) === wanted);
    if (!item) {
      byId("shown").textContent = `This page has no case ${wanted}`;
      return byId("shown").scrollIntoView();
    }
    if (!matching.includes(item)) clearFilters();
    const at = matching.indexOf(item);
    opened.delete(item);
    opened.add(item);
    page = Math.floor(at / PAGE);
    draw();
    focusRow(at % PAGE);
    writeAddress();
  }

  function focusRow(at) {
    const opener = byId("rows").querySelectorAll(".opener")[at];
    opener.focus({ preventScroll: true });
    (at ? opener : byId("browser")).scrollIntoView({ block: "start" });
    opener.scrollIntoView({ block: "nearest" });
  }

  function turnPage(step) {
    page += step;
    draw();
    focusRow(0);
  }

  function on(target, type, act) {
    target.addEventListener(type, () => (act(), writeAddress()));
  }

  filters.forEach(fillFilter);
  for (const control of [search, ...filters]) on(control, "input", applyFilters);
  for (const kind of document.querySelectorAll(".kinds input")) kind.addEventListener("change", writeAddress);
  for (const heading of headings) {
    on(heading.firstChild, "click", () => {
      sortBy(heading, heading.getAttribute("aria-sort") === "ascending" ? -1 : 1);
      applyFilters();
    });
  }
  on(byId("clear"), "click", () => (clearFilters(), search.focus()));
  on(byId("previous"), "click", () => turnPage(-1));
  on(byId("next"), "click", () => turnPage(1));
  addEventListener("hashchange", readAddress);
  addEventListener("click", (event) => {
    const hash = event.target.closest('a[href^="#"]')?.hash;
    if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // Following the link would drop the search and the filters from the address.
    if (hash.startsWith("#case=")) {
      event.preventDefault();
      history.pushState(null, "", hash);
      showCase(decodeURIComponent(hash.slice("#case=".length)));
    } else if (location.hash.includes("=")) {
      event.preventDefault();
      const section = byId(hash.slice(1));
      section.tabIndex = -1;
      section.focus({ preventScroll: true });
      section.scrollIntoView();
    }
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
    event.preventDefault();
    search.focus();
  });
  byId("no-script").hidden = true;
  byId("browser").hidden = false;
  draw();
  readAddress();
})();
