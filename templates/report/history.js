// Each step in the browser's history keeps its filter, how much of each list is shown, the timeline and its place.
let pause;

function remember() {
  clearTimeout(pause);
  const ranges = Object.fromEntries(Object.entries(lists).map(([name, list]) => [name, list.range]));
  history.replaceState({ ...filterValues(), ranges, timeline: timelineView(), top: scrollY }, "");
}

// Browsers limit how often history may be written, so this waits for a pause in the typing or scrolling.
function rememberSoon() {
  clearTimeout(pause);
  pause = setTimeout(remember, 200);
}

function setFilter(values) {
  for (const field of all("[name]", form)) {
    field.value = values?.[field.name] ?? "";
    // The report may have been made anew, and lack that agent or kind.
    if (field.selectedIndex < 0) field.value = "";
  }
  applyFilter();
}

// Puts the post or the part on the page, if need be by clearing the filter.
function reveal(id) {
  const mark = `id="${id}"`;
  const isHidden = id.startsWith("p-")
    ? !lists.threads.reveal(mark) && lists.threads.all.some((entry) => entry.html.includes(mark))
    : document.getElementById(id)?.hidden;
  if (isHidden) {
    setFilter(null);
    lists.threads.reveal(mark);
  }
}

function arrive() {
  const saved = history.state;
  const id = location.hash.slice(1);
  if (saved) {
    setFilter(saved);
    for (const [name, range] of Object.entries(saved.ranges ?? {})) if (range) lists[name]?.show(...range);
    restoreTimeline(saved.timeline);
  } else {
    reveal(id);
  }
  const target = document.getElementById(id);
  for (const earlier of all(".target")) earlier.classList.remove("target");
  if (target?.matches(".post")) target.classList.add("target");
  if (saved) scrollTo(0, saved.top);
  else target?.scrollIntoView();
  remember();
}

function goTo(hash) {
  remember();
  history.pushState(null, "", hash);
  arrive();
}
