const form = document.getElementById("filter");
const lists = Object.fromEntries(all(".entries").map((holder) => [holder.closest("section").id, new Entries(holder, 50)]));

function filterValues() {
  return Object.fromEntries(new FormData(form));
}

// A thread stays whole if any of its posts matches, since an answer means little without its question.
function applyFilter() {
  const { text, kind } = filterValues();
  const agent = form.elements.agent.selectedOptions[0]?.dataset.number;
  const words = folded(text).split(/\s+/).filter(Boolean);
  const isFiltered = Boolean(words.length || agent || kind);
  const matches = (post) =>
    (!agent || post.who.includes(agent)) &&
    (!kind || post.kind === kind) &&
    words.every((word) => post.text.includes(word) || post.paths.some((path) => covers(path, word)));

  // Whoever finds a superseded decision is shown the one that holds now.
  const found = isFiltered ? lists.threads.all.flatMap((entry) => entry.posts.filter(matches)) : [];
  const successors = new Set(found.map((post) => post.successor));
  const isWanted = (post) => matches(post) || successors.has(post.id);
  for (const list of Object.values(lists)) {
    list.mark = (entry) => {
      for (const post of entry.posts) post.node.classList.toggle("miss", !isWanted(post));
      for (const fold of words.length ? all("details", entry.node) : []) {
        const [inside, above] = [fold, fold.previousElementSibling].map((node) => folded(node.textContent));
        fold.open = words.some((word) => inside.includes(word) && !above.includes(word));
      }
    };
    list.keep(isFiltered && ((entry) => entry.posts.some(isWanted)));
    list.holder.closest("section").hidden = isFiltered && !list.matching.length;
  }

  const ids = isFiltered && new Set(lists.threads.matching.flatMap((entry) => entry.posts.map((post) => post.id)));
  const files = words.length && lists.files ? lists.files.matching : [];
  filterTimeline(ids, files, agent);
  document.body.classList.toggle("searching", Boolean(words.length || kind));
  const count = form.querySelector("output");
  count.hidden = !isFiltered;
  count.textContent = `${found.length} of ${count.dataset.total} posts`;
  document.getElementById("no-match").hidden = all("section").some((section) => !section.hidden);
}

// Scrolls to the top of what the filter has left, and on to the first match if that is far down a thread.
function showResults() {
  const top = document.querySelector("main").offsetTop - form.offsetHeight;
  scrollTo(0, Math.min(scrollY, top));
  const first = document.querySelector("section:not([hidden]) .post:not(.miss)");
  if (first && first.getBoundingClientRect().top > innerHeight - 100) first.scrollIntoView();
}
