"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const folded = (text) => text.normalize("NFC").toLowerCase();

// A list whose entries come as text inside <noscript>, and are put on the page a few at a time.
class Entries {
  constructor(holder, batch) {
    const source = holder.querySelector(":scope > noscript");
    this.holder = holder;
    this.batch = batch;
    this.all = source.textContent.split("<!--entry-->").slice(1).map((html) => new Entry(html));
    this.matching = this.all;
    source.remove();
  }

  // A long checklist starts with only the tasks that matter now.
  keep(test) {
    this.matching = test ? this.all.filter(test) : this.all;
    const isLong = !test && this.all.length > this.batch;
    const near = isLong ? this.all.filter((entry) => entry.html.startsWith("<article data-near")) : [];
    if (!near.length) return this.show(0, this.batch);
    const shown = near.slice(0, this.batch);
    this.range = null;
    this.put([], shown, moreButton(this.all.length - shown.length, "the whole plan", () => this.show(0, 4 * this.batch)));
  }

  show(start, end) {
    const shown = this.matching.slice(start, end);
    const left = this.matching.length - start - shown.length;
    const earlier = moreButton(start, "earlier", () => this.show(Math.max(0, start - this.batch), end));
    this.range = [start, end];
    this.put(earlier, shown, moreButton(left, "more", () => this.show(start, end + this.batch)));
  }

  put(before, shown, after) {
    for (const entry of shown) this.mark(entry);
    this.holder.replaceChildren(...before, ...shown.map((entry) => entry.node), ...after);
  }

  // Whether an entry that passes the filter holds this text. If so, it is now on the page.
  reveal(text) {
    const at = this.matching.findIndex((entry) => entry.html.includes(text));
    if (at >= 0 && !this.matching[at].node.isConnected) this.show(Math.max(0, at - 10), at + this.batch);
    return at >= 0;
  }
}

class Entry {
  constructor(html) {
    this.html = html;
  }

  get node() {
    if (!this.parsed) {
      const template = document.createElement("template");
      template.innerHTML = this.html;
      this.parsed = template.content.firstElementChild;
    }
    return this.parsed;
  }

  // What the filter looks at.
  get posts() {
    this.facts ??= (this.node.matches(".post") ? [this.node] : all(".post", this.node)).map((node) => ({
      node,
      id: node.dataset.id ?? node.id.slice(2),
      who: node.dataset.who.split(" "),
      kind: node.dataset.kind,
      text: folded([node.dataset.text ?? node.textContent, node.id.slice(2), node.dataset.id, node.dataset.also].join(" ")),
      paths: node.dataset.paths ? folded(node.dataset.paths).split("\n") : [],
      successor: node.dataset.successor,
    }));
    return this.facts;
  }
}

function moreButton(count, word, show) {
  if (count <= 0) return [];
  const button = Object.assign(document.createElement("button"), { className: "more", onclick: show });
  button.textContent = `Show ${word} (${count} not shown)`;
  return [button];
}

// Reads the entries while the page is idle, so that the first key in the filter does not wait for it.
function prepare(entries, from = 0) {
  const deadline = performance.now() + 10;
  while (from < entries.length && performance.now() < deadline) void entries[from++].posts;
  if (from < entries.length) setTimeout(prepare, 0, entries, from);
}
