"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const folded = (text) => text.normalize("NFC").toLowerCase();
const form = document.getElementById("filter");
const texts = new WeakMap();

function textOf(post) {
  if (!texts.has(post)) texts.set(post, folded(post.textContent));
  return texts.get(post);
}

// A thread stays whole if any of its posts matches, since an answer means little without its question.
function applyFilter() {
  const { text, agent, kind } = form.elements;
  const words = folded(text.value).split(/\s+/).filter(Boolean);
  const isFiltered = Boolean(words.length || agent.value || kind.value);
  const involves = (element) => !agent.value || element.dataset.who.split(" ").includes(agent.value);
  const matches = (post) =>
    involves(post) &&
    (!kind.value || post.dataset.kind === kind.value) &&
    words.every((word) => textOf(post).includes(word));

  for (const post of all(".post")) post.classList.toggle("miss", !matches(post));
  for (const list of all(".list")) {
    const entries = all("article", list);
    for (const entry of entries) {
      entry.hidden = entry.matches(".post") ? entry.matches(".miss") : !entry.querySelector(".post:not(.miss)");
    }
    const empty = list.querySelector(".empty");
    empty.hidden = entries.some((entry) => !entry.hidden);
    if (entries.length) empty.textContent = "Nothing here matches the filter.";
  }
  for (const lane of all(".lane[data-who]")) lane.hidden = !involves(lane);
  for (const bar of all("a.bar")) bar.classList.toggle("miss", postOf(bar).parentElement.hidden);

  const count = form.querySelector("output");
  count.hidden = !isFiltered;
  count.textContent = `${all("#threads .post:not(.miss)").length} of ${all("#threads .post").length} posts`;
}

function postOf(link) {
  return document.getElementById(link.getAttribute("href").slice(1));
}

function zoomTo(button) {
  const scroller = document.querySelector(".scroller");
  const centre = (scroller.scrollLeft + scroller.clientWidth / 2) / scroller.scrollWidth;
  scroller.style.setProperty("--zoom", button.value);
  for (const ticks of all(".ticks")) ticks.hidden = ticks.dataset.zoom !== button.value;
  for (const each of all(".zoom button")) each.setAttribute("aria-pressed", each === button);
  scroller.scrollLeft = centre * scroller.scrollWidth - scroller.clientWidth / 2;
}

// A phone shows no tooltips, so a bar tells its story in place.
function tell(bar) {
  const story = document.querySelector(".story");
  story.hidden = false;
  story.firstElementChild.textContent = bar.title;
  story.lastElementChild.setAttribute("href", bar.getAttribute("href"));
  for (const chosen of all(".bar.chosen")) chosen.classList.remove("chosen");
  bar.classList.add("chosen");
}

document.addEventListener("click", (event) => {
  const target = event.target.closest(".zoom button, a[href^='#p-']");
  if (target?.matches("button")) {
    zoomTo(target);
  } else if (target?.matches(".bar")) {
    event.preventDefault();
    tell(target);
  } else if (target && postOf(target).parentElement.hidden) {
    form.reset();
    applyFilter();
  }
});
form.addEventListener("input", applyFilter);
form.addEventListener("submit", (event) => event.preventDefault());
for (const control of all("#filter, .zoom")) control.hidden = false;
