// The case table. Only one page of rows is ever in the document, and case text goes in as text nodes alone.
"use strict";
(() => {
  const PAGE = 100;
  const SEARCHED = ["input", "gold", "answer", "served", "why", "tags"];
  const SEVERITY = ["wrong", "error", "declined", "quarantined", "correct"];
  const TRACE_LEFT_OUT = 1;

  const byId = (id) => document.getElementById(id);
  const cases = JSON.parse(byId("case-data").textContent).map((values, index) => {
    const [outcome, split, id, input, gold, answer, status, tags, served, confidence, reason, marks, why, expect] = values;
    return { index, outcome, split, id, input, gold, answer, status, tags, served, confidence, reason, marks, why, expect };
  });
  let traces; // parsed when a row is first opened
  const search = byId("search");
  const filters = [...document.querySelectorAll("#browser select")];
  const headings = [...document.querySelectorAll("#browser th")];
  const opened = new Set();
  let ordered = cases, matching = cases, page = 0;

  const number = (count) => count.toLocaleString("en-US");
  const key = (item) => `${item.split}/${item.id}`;

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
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

  function detailRow(item) {
    traces ??= JSON.parse(byId("trace-data").textContent);
    const stored = traces[item.index];
    const trace = stored === TRACE_LEFT_OUT ? "(left out, to keep this page small)" : stored && indented(stored);
    const facts = {
      input: item.input, gold: item.gold, answer: item.answer, why: item.why, served: item.served,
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

  function caseRows(item) {
    const opener = element("button", "opener", item.id);
    opener.type = "button";
    opener.setAttribute("aria-expanded", opened.has(item));
    const content = { id: opener, outcome: element("span", `badge ${item.outcome}`, item.outcome) };
    const row = element("tr", "case", ...headings.map(({ dataset: { field } }) =>
      element("td", `column-${field}`, content[field] ?? String(item[field] ?? "").slice(0, 200))));
    row.addEventListener("click", (event) => {
      if (event.target !== opener && String(getSelection())) return;
      if (opened.delete(item)) row.nextSibling.remove();
      else opened.add(item), row.after(detailRow(item));
      opener.setAttribute("aria-expanded", opened.has(item));
    });
    return opened.has(item) ? [row, detailRow(item)] : [row];
  }

  function draw() {
    const start = page * PAGE, visible = matching.slice(start, start + PAGE);
    const isFiltered = Boolean(search.value) || filters.some((filter) => filter.value);
    byId("rows").replaceChildren(...visible.flatMap(caseRows));
    byId("shown").textContent = visible.length
      ? `${number(start + 1)}–${number(start + visible.length)} of ${number(matching.length)}` +
        (isFiltered ? ` matching, out of ${number(cases.length)}` : "")
      : `No case matches, out of ${number(cases.length)}`;
    byId("clear").hidden = !isFiltered;
    byId("previous").disabled = page === 0;
    byId("next").disabled = start + PAGE >= matching.length;
  }

  function applyFilters() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    matching = ordered;
    for (const { value, dataset: { field } } of filters.filter((filter) => filter.value)) {
      const wanted = JSON.parse(value);
      matching = matching.filter(({ [field]: own }) => (Array.isArray(own) ? own.includes(wanted) : own === wanted));
    }
    if (words.length) {
      matching = matching.filter((item) => {
        item.text ??= [key(item), ...SEARCHED.map((name) => item[name])].join("\n").toLowerCase();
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

  function sortBy(heading) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = (a, b) => (typeof a !== typeof b ? (typeof a === "number" ? -1 : 1) : a < b ? -1 : +(a > b));
    const { field } = heading.dataset;
    ordered = cases
      .map((item) => [sortKey(item, field), item])
      .sort((a, b) => sign * compare(a[0], b[0]))
      .map((pair) => pair[1]);
    applyFilters();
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

  function showLinkedCase() {
    if (!location.hash.startsWith("#case=")) return;
    const wanted = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("case");
    const item = cases.find((candidate) => key(candidate) === wanted);
    if (!item) {
      byId("shown").textContent = `This page has no case ${wanted}`;
      return byId("shown").scrollIntoView();
    }
    if (!matching.includes(item)) clearFilters();
    const at = matching.indexOf(item);
    opened.add(item);
    page = Math.floor(at / PAGE);
    draw();
    const opener = byId("rows").querySelectorAll(".opener")[at % PAGE];
    opener.focus({ preventScroll: true });
    opener.scrollIntoView({ block: "start" });
  }

  function turnPage(step) {
    page += step;
    draw();
    byId("browser").scrollIntoView();
  }

  filters.forEach(fillFilter);
  for (const control of [search, ...filters]) control.addEventListener("input", applyFilters);
  for (const heading of headings) heading.firstChild.addEventListener("click", () => sortBy(heading));
  byId("clear").addEventListener("click", () => (clearFilters(), search.focus()));
  byId("previous").addEventListener("click", () => turnPage(-1));
  byId("next").addEventListener("click", () => turnPage(1));
  addEventListener("hashchange", showLinkedCase);
  addEventListener("click", ({ target }) => {
    // A link to the case that the address already names fires no hashchange.
    if (target.closest("a")?.hash === location.hash) setTimeout(showLinkedCase);
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
    event.preventDefault();
    search.focus();
  });
  byId("no-script").hidden = true;
  byId("browser").hidden = false;
  draw();
  showLinkedCase();
})();
