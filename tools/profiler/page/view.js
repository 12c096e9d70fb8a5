// Fills the sections of the page.

const show = (id, ...children) => document.getElementById(id).replaceChildren(...children);
const note = (words) => html("p", { class: "note" }, words);

function showSummary({ size, ranks, tallies, rankTime }) {
  document.title = `Profile of ${ranks[0].command}`;
  show("command", ranks[0].command);
  const present = new Set(ranks.map((rank) => rank.rank));
  const missing = [...Array(size).keys()].filter((rank) => !present.has(rank));
  const dropped = sum(ranks, (rank) => rank.dropped);
  const warning = (words) => html("span", { class: "warning" }, ` ${words}`);
  show("summary",
    `${counted(size, "rank")} ran for ${asTime(largest(ranks, (rank) => rank.elapsed))}, and ` +
      `spent ${asPercent(tallies.total("time") / rankTime)} of that in ` +
      `${counted(tallies.total("calls"), "MPI call")}.`,
    ranks.some((rank) => rank.timedOut) ? warning("A timeout ended the job.") : "",
    missing.length > 0 ? warning(`There are no records from ${asRanks(missing)}.`) : "",
    dropped > 0 ? warning(`The trace lacks ${counted(dropped, "call")}; this page has all.`) : "");
}

function showAdvice(profile) {
  const advice = adviseOn(profile);
  if (advice.length === 0) advice.push("Nothing stands out.");
  show("advice", ...advice.map((sentence) => html("li", {}, sentence)));
}

const TRAFFIC_KINDS = { all: "All", put: "Puts", get: "Gets", atomic: "Atomics", message: "Messages" };
const BYTES = { title: "Bytes", field: "amount", brief: asBytes, full: (n) => counted(n, "byte") };
const OPERATIONS =
  { title: "Operations", field: "operations", brief: roughly, full: (n) => counted(n, "operation") };
const LOCK_WAITING = { title: "Waiting in MPI_Win_lock", field: "amount", brief: asTime, full: asTime };

function showTraffic(profile, chosen) {
  const flowsOf = (kind) =>
    profile.flows.filter((flow) => (kind === "all" ? flow.kind !== "lock" : flow.kind === kind));
  const button = ([kind, words]) => {
    const node = html("button", { "aria-pressed": kind === chosen }, words);
    node.onclick = () => showTraffic(profile, kind);
    return node;
  };
  const kinds = Object.entries(TRAFFIC_KINDS).filter(([kind]) => flowsOf(kind).length > 0);
  show("traffic-kinds", ...kinds.map(button));
  const maps = [[chosen, BYTES], [chosen, OPERATIONS], ["lock", LOCK_WAITING]]
    .filter(([kind]) => flowsOf(kind).length > 0)
    .map(([kind, measure]) => heatMap(profile.size, flowsOf(kind), measure));
  show("maps", ...(maps.length > 0 ? maps : [note("There was none.")]));
}

const OUTSIDE = { name: "Outside these calls", color: "#dde1e7" };

/** For each bin of ranks, its average time in each kind of call, and then outside them. */
function timesByBin({ ranks }, bins) {
  const members = Array.from({ length: bins.count }, () => []);
  for (const rank of ranks) members[bins.of(rank.rank)].push(rank);
  return members.map((group) => {
    const average = (value) => sum(group, value) / Math.max(group.length, 1);
    const times = CALL_KINDS.map((kind) => average((rank) => rank.tallies.total("time", kind)));
    return [...times, Math.max(0, average((rank) => rank.elapsed) - sum(times, (time) => time))];
  });
}

function showTime(profile) {
  const kinds = [...CALL_KINDS, OUTSIDE];
  const bins = new Bins(profile.size);
  const rows = timesByBin(profile, bins);
  const [left, width] = [44, 1010];
  const pitch = Math.min(26, Math.max(3, Math.floor(384 / bins.count)));
  const bottom = pitch * bins.count + 4;
  const longest = largest(rows, (times) => sum(times, (time) => time));
  const bars = rows.flatMap((times, bin) => {
    let x = left;
    return times.flatMap((time, index) => {
      if (time === 0) return [];
      const box = { x, y: 4 + bin * pitch, width: (width * time) / longest,
                    height: pitch - (pitch > 12 ? 3 : 1), fill: kinds[index].color };
      x += box.width;
      return svg("rect", box,
        svg("title", {}, `${bins.name(bin)}: ${kinds[index].name}, ${asTime(time)}`));
    });
  });
  const rankLabels = bins.ticks(Math.max(1, bottom / 16)).map((bin) =>
    label(left - 5, 3 + (bin + 0.5) * pitch, "end", bin * bins.width));
  const timeLabels = [0, 0.25, 0.5, 0.75, 1].map((share) =>
    label(left + share * width, bottom + 10, "middle", share > 0 ? asTime(share * longest) : "0"));
  show("time", svg("svg", { viewBox: `0 0 1080 ${bottom + 20}`, role: "img",
                            "aria-label": "Time on each rank" }, bars, rankLabels, timeLabels));
  show("time-legend", ...kinds.filter((_, index) => rows.some((times) => times[index] > 0))
    .map(({ name, color }) => html("span", {}, html("i", { style: `background:${color}` }), name)));
}

/** The first `wordColumns` columns hold words, and the rest numbers. */
function table(headings, wordColumns, rows) {
  const row = (tag, cells) => html("tr", {},
    cells.map((cell, index) => html(tag, index < wordColumns ? { class: "words" } : {}, cell)));
  if (rows.length === 0) return note("There were none.");
  return html("table", {}, row("th", headings), rows.map((cells) => row("td", cells)));
}

const MOST_ROUTES = 6;

function windowRow({ name, flavor, bytes, instances, routes, tallies }) {
  const times = largest([...instances.values()], (count) => count);
  const describe = ({ route, reason, ranks }) => html("div", {},
    html("strong", {}, route), `${routes.size > 1 ? ` on ${asRanks([...ranks])}` : ""}: ${reason}`);
  return [
    name,
    `${flavor}${times > 1 ? `, made ${exactly(times)} times` : ""}`,
    [...[...routes.values()].slice(0, MOST_ROUTES).map(describe),
     routes.size > MOST_ROUTES ? `and ${routes.size - MOST_ROUTES} more` : ""],
    exactly(instances.size),
    flavor === "dynamic" ? "" : asBytes(bytes),
    exactly(tallies.total("calls", TRANSFERS)),
    exactly(tallies.total("bytes")),
    asTime(tallies.total("time", LOCKS)),
    asTime(tallies.total("time")),
  ];
}

function siteRow({ name, line, calls, time, parts }) {
  const longest = largest(parts, (part) => part.time);
  return [line || "unknown", name, asRanks(parts.map(({ rank }) => rank)), roughly(calls),
          asTime(time), `${asTime(longest)} on rank ${parts.find((p) => p.time === longest).rank}`];
}

function showTables({ windows, tallies, sites }) {
  show("sites", table(["Line", "Function", "Ranks", "Calls", "Time, all ranks", "Most"], 3,
    sites.map(siteRow)));
  show("windows", table(
    ["Name", "Flavour", "Route and reason", "Ranks", "Largest part", "Operations", "Bytes",
     "Lock waiting", "Time"], 3, windows.map(windowRow)));
  const functions = [...tallies.byName.values()].sort((a, b) => b.time - a.time);
  show("calls", table(["Function", "Kind", "Calls", "Bytes", "Time, all ranks", "Per call"], 2,
    functions.map(({ name, calls, bytes, time }) => [
      name, kindOf(name).name, exactly(calls), bytes > 0 ? exactly(bytes) : "", asTime(time),
      asTime(time / calls),
    ])));
}

const profile = buildProfile(JSON.parse(document.getElementById("records").textContent));
showSummary(profile);
showAdvice(profile);
showTraffic(profile, "all");
showTime(profile);
showTables(profile);
