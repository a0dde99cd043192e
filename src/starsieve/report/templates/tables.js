// Sort, filter and page every table of class "data".
for (const box of document.querySelectorAll(".data")) {
  const headings = [...box.querySelectorAll("th")];
  const isNumber = headings.map((heading) => heading.classList.contains("number"));
  const body = box.querySelector("tbody");
  const filter = box.querySelector("input");
  const [previous, next] = box.querySelectorAll("[data-step]");
  const pageSize = Number(box.dataset.page);
  const words = new Intl.Collator(undefined, { numeric: true });
  const rows = [...body.rows].map((element) => {
    const texts = [...element.cells].map((cell) => cell.textContent.toLowerCase());
    const numbers = texts.map((text) => parseFloat(text.replaceAll(",", "")));
    return { element, texts, numbers };
  });
  let page = 0;

  // A term is a word, or a column's name with <, <=, =, >= or > and a value.
  function test(term) {
    const [, name, sign, value] = term.match(/^(.+?)([<>]=?|=)(.+)$/) ?? [];
    const column = headings.findIndex(
      (heading) => heading.textContent.toLowerCase().replaceAll(" ", "_") === name,
    );
    if (column < 0) return (row) => row.texts.some((text) => text.includes(term));
    const order = isNumber[column]
      ? (row) => row.numbers[column] - parseFloat(value.replace(",", "."))
      : (row) => words.compare(row.texts[column], value);
    return (row) => sign.includes("<=>"[Math.sign(order(row)) + 1]);
  }

  function show() {
    const query = filter.value.toLowerCase().replace(/\s*([<>]=?|=)\s*/g, "$1");
    const tests = query.split(/\s+/).filter(Boolean).map(test);
    const typed = filter.value.toLowerCase();
    const matches = rows.filter(
      (row) => row.texts.includes(typed) || tests.every((passes) => passes(row)),
    );
    const first = page * pageSize;
    const shown = matches.slice(first, first + pageSize).map((row) => row.element);
    for (const element of shown) {
      element.hidden = false;
      isNumber.forEach((number, at) => element.cells[at].classList.toggle("number", number));
    }
    body.replaceChildren(...shown);
    box.querySelector("output").textContent = matches.length
      ? `${first + 1}–${first + shown.length} of ${matches.length.toLocaleString("en")}`
      : "no match";
    previous.disabled = page === 0;
    next.disabled = first + pageSize >= matches.length;
  }

  function sort(column) {
    const way = headings[column].ariaSort === "ascending" ? -1 : 1;
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[column].ariaSort = way > 0 ? "ascending" : "descending";
    rows.sort((a, b) => {
      if (!isNumber[column]) return way * words.compare(a.texts[column], b.texts[column]);
      const [x, y] = [a.numbers[column], b.numbers[column]];
      return isNaN(x) - isNaN(y) || way * (x - y) || 0; // empty cells go last
    });
  }

  function turnTo(number) {
    page = number;
    show();
  }

  headings.forEach((heading, column) =>
    heading.addEventListener("click", () => {
      sort(column);
      turnTo(0);
    }),
  );
  filter.addEventListener("input", () => turnTo(0));
  previous.addEventListener("click", () => turnTo(page - 1));
  next.addEventListener("click", () => turnTo(page + 1));
  show();
}
