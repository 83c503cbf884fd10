function duration(milliseconds, [minutes, hours] = ["minutes", "hours"]) {
  const span = milliseconds / 3.6e6;
  if (span < 1.5) return `${Math.round(span * 60)} ${minutes}`.replace(/^1 minutes/, "1 minute");
  return span < 72 ? `${Math.round(span)} ${hours}` : `${Math.round(span / 24)} days`;
}

// The file may be opened, or left open, long after it was written, so it holds only times.
function showAges() {
  const { writtenAt, asOf, lateAt } = document.body.dataset;
  const now = Date.now();
  const sinceWritten = now - Date.parse(writtenAt);
  // A clock that is behind would make everything look fresh.
  if (sinceWritten < 0) return;
  one("#page-age").textContent = ` (${duration(sinceWritten)} ago)`;
  if (!lateAt) return;
  one("#age").textContent = `· ${duration(now - Date.parse(asOf))} old`;
  one("#age").className = "live";
  for (const time of all("time")) {
    const age = time.firstElementChild ?? time.appendChild(document.createElement("span"));
    age.textContent = ` ${duration(now - Date.parse(time.dateTime), ["min", "h"])} ago`;
  }
  if (now > Date.parse(lateAt)) all("[data-when-late]").forEach((note) => (note.hidden = false));
}

