"use strict";
// Without this script the whole table shows.
const search = document.getElementById("search");
if (search) {
  const SHOWN = 10;
  const fold = (text) => text.normalize("NFC").toLowerCase().trim();
  const rows = [...document.querySelectorAll("#associations tr")].map((row) => ({
    row,
    words: [...row.querySelectorAll("bdi")].map((word) => fold(word.textContent)),
  }));
  const filter = () => {
    const wanted = fold(search.value);
    const found = rows.filter(({ words }) => words.some((word) => word.includes(wanted)));
    const shown = new Set(wanted ? found : found.slice(0, SHOWN));
    for (const each of rows) each.row.hidden = !shown.has(each);
    document.getElementById("matches").textContent = found.length
      ? `Showing ${shown.size} of ${rows.length} question words.`
      : "Nothing matches. For any word, try: mynah inspect associations WORD";
  };
  search.addEventListener("input", filter);
  filter();
}
