// Opens a search's hit with its words in view, however long the turn and wherever it is folded.
const terms = new URLSearchParams(location.search).get("find")?.toLowerCase().trim();
const hit = document.getElementById(decodeURIComponent(location.hash.slice(1)));

function rangesOf(term) {
  const pattern = new RegExp(term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  const texts = document.createTreeWalker(hit, NodeFilter.SHOW_TEXT);
  const found = [];
  while (texts.nextNode()) {
    for (const match of texts.currentNode.data.matchAll(pattern)) {
      const range = new Range();
      range.setStart(texts.currentNode, match.index);
      range.setEnd(texts.currentNode, match.index + match[0].length);
      found.push(range);
    }
  }
  return found;
}

function show() {
  for (let at = hit; at; at = at.parentElement) if (at.matches("details")) at.open = true;
  for (const folded of hit.querySelectorAll("details")) folded.open = true;
  const isShown = (range) => range.getClientRects().length;
  const [phrase, ...words] = [terms, ...terms.split(/[^\p{L}\p{N}]+/u).filter((word) => word[1])]
    .map((term) => rangesOf(term).filter(isShown));
  // The whole phrase says best where the match is, and failing that its rarest word.
  const rarest = words.filter((ranges) => ranges.length).sort((a, b) => a.length - b.length);
  const ranges = phrase.length ? phrase : rarest.flat();
  if (!ranges.length) return hit.scrollIntoView({ block: "start" });
  CSS.highlights?.set("found", new Highlight(...ranges));
  for (let at = ranges[0].startContainer.parentElement; at !== document.body; at = at.parentElement) {
    at.scrollTop += ranges[0].getBoundingClientRect().top - at.getBoundingClientRect().top;
  }
  scrollBy(0, ranges[0].getBoundingClientRect().top - innerHeight / 3);
}

// The browser scrolls to the hit's start while the page loads.
if (terms && hit) addEventListener("load", () => requestAnimationFrame(show));
