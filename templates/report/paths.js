// Whether a claim on a folder or glob takes in the file that the word names. Only `**` reaches into other folders.
function covers(pattern, word) {
  const nameFits = (wanted, name) => fits([...wanted], [...name], "*", (sign, letter) => sign === "?" || sign === letter);
  return /[./]/.test(word) && fits(pattern.split("/"), word.replace(/^\.\//, "").split("/"), "**", nameFits);
}

// Whether the items match the pattern, in which `star` stands for any number of them.
function fits(pattern, items, star, agree) {
  // For each count, whether the pattern so far matches that many items.
  let reached = [true, ...items.map(() => false)];
  for (const wanted of pattern) {
    const fewest = reached.indexOf(true);
    if (fewest < 0) return false;
    reached = reached.map((_, count) =>
      wanted === star ? count >= fewest : count > 0 && reached[count - 1] && agree(wanted, items[count - 1]),
    );
  }
  return reached.at(-1);
}
