// Beyond so many, only the newest bars that pass the filter can be clicked. The outlines show the rest.
const MOST_BARS = 200;
const bars = all(".bars").flatMap((holder) =>
  new Entries(holder).all.map((entry) => {
    const [, number, id, left] = entry.html.match(/data-bar="(\d+)" href="#p-([^"]*)" style="left:([^%]*)/);
    return { entry, holder, number, id, left: Number(left), isClaim: entry.html.startsWith('<a class="bar claim') };
  }),
);
bars.sort((one, other) => one.left - other.left);

// `ids` has the posts that pass the filter, if one is set. `files` are the histories that it names.
function filterTimeline(ids, files, agent) {
  const timeline = document.getElementById("timeline");
  if (!timeline) return;
  for (const lane of all(".lane[data-who]")) lane.hidden = Boolean(agent) && lane.dataset.who !== agent;
  // Where the words name files, a claim goes by its paths and not by its thread, which may be about others too.
  const ofFiles = new Set(files.flatMap((entry) => entry.node.dataset.bars.split(" ")));
  const isLit = (bar) => !ids || (files.length && bar.isClaim ? ofFiles.has(bar.number) : ids.has(bar.id));
  const lit = bars.filter(isLit);
  const shown = bars.length > MOST_BARS ? lit.slice(-MOST_BARS) : bars;
  for (const holder of all(".bars")) holder.replaceChildren();
  for (const bar of shown) {
    bar.entry.node.classList.toggle("miss", !isLit(bar));
    bar.holder.append(bar.entry.node);
  }
  timeline.classList.toggle("dense", bars.length > MOST_BARS);
  timeline.hidden = Boolean(ids) && !lit.length && !agent;
  const note = timeline.querySelector(".outlined");
  note.hidden = shown.length >= lit.length;
  note.textContent = `The newest ${shown.length} of ${lit.length} bars can be clicked. Filter to reach the others.`;
}

function zoomTo(button) {
  const scroller = document.querySelector(".scroller");
  const centre = (scroller.scrollLeft + scroller.clientWidth / 2) / scroller.scrollWidth;
  scroller.style.setProperty("--zoom", button.value);
  for (const ticks of all(".ticks")) ticks.hidden = ticks.dataset.zoom !== button.value;
  for (const each of all(".zoom button")) each.setAttribute("aria-pressed", each === button);
  scroller.scrollLeft = centre * scroller.scrollWidth - scroller.clientWidth / 2;
}

// A phone shows no tooltips, so a bar tells its story below the lanes, or at the foot of the screen.
function tell(bar) {
  const story = document.querySelector(".story");
  story.hidden = false;
  story.firstElementChild.textContent = bar.title;
  story.lastElementChild.setAttribute("href", bar.getAttribute("href"));
  for (const chosen of all(".bar.chosen")) chosen.classList.remove("chosen");
  bar.classList.add("chosen");
}

function timelineView() {
  const scroller = document.querySelector(".scroller");
  const zoom = document.querySelector(".zoom [aria-pressed=true]")?.value;
  return scroller && { zoom, left: scroller.scrollLeft, chosen: document.querySelector(".bar.chosen")?.hash };
}

function restoreTimeline(view) {
  const button = all(".zoom button").find((each) => each.value === view?.zoom);
  if (!button) return;
  zoomTo(button);
  document.querySelector(".scroller").scrollLeft = view.left;
  const chosen = [...all("a.bar.chosen"), ...all("a.bar")].find((bar) => bar.hash === view.chosen);
  if (chosen) tell(chosen);
}
