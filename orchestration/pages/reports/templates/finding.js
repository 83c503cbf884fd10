// "Bed9" and "bed 09" are both the words "bed" and "9".
const wordsOf = (text) =>
  (text.toLowerCase().match(/\p{L}+|\d+/gu) ?? []).map((word) => word.replace(/^0+(?=\d)/, ""));
const squeezed = (text) => text.toLowerCase().replace(/[^\p{L}\d]/gu, "");

function labelsOf(row) {
  const shown = (name) => row.querySelector(`[data-figure=${name}]`)?.textContent ?? "";
  return { number: shown("patient"), ward: shown("ward"), bed: shown("bed") };
}

// Whether a search names this patient: by part of the number, or by words of the ward and bed.
function describes(search, { number, ward, bed }) {
  if (squeezed(search) && squeezed(number).includes(squeezed(search))) return true;
  const words = wordsOf(search);
  const ofBed = wordsOf(bed).filter((word) => word !== "bed");
  let ofPlace = [...wordsOf(ward), ...ofBed];
  // What follows "bed" must be the bed, or "bed 1" would find everyone on Medical 1.
  const at = words.indexOf("bed");
  if (at >= 0) {
    const [, label] = words.splice(at, 2);
    if (label && !ofBed.includes(label)) return false;
    if (label) ofPlace = [...wordsOf(ward), ...ofBed.filter((word) => word !== label)];
  }
  const fits = (word) => ofPlace.some((own) => (/\d/.test(word) ? own === word : own.startsWith(word)));
  return (words.length > 0 || at >= 0) && words.every(fits);
}

