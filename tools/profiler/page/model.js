// Turns the ranks' records into the totals that the page shows.

// A function belongs to the first kind that matches.
const CALL_KINDS = [
  { name: "Files", color: "#7f7f7f", pattern: /_File_/ },
  { name: "Set-up", color: "#8c6d4f",
    pattern: /_Win_(create|alloc|free|attach|detach|shared|[gs]et_(info|group|num))|_mem$/ },
  { name: "Locks", color: "#d55e00", pattern: /_Win_lock/ },
  { name: "Flush and unlock", color: "#e69f00", pattern: /_Win_(flush|unlock|sync)/ },
  { name: "Fence and other waits on windows", color: "#cc79a7", pattern: /_Win_/ },
  { name: "Put, get and atomics", color: "#0072b2",
    pattern: /_(r?(put|get|accumulate)|fetch_and_op|compare_and_swap)(_accumulate)?(_notify)?$/i },
  { name: "Messages and requests", color: "#56b4e9",
    pattern: /send|recv|probe|buffer|request|status|_(Wait|Test|Start|Cancel|Pready|Parrived)/i },
  { name: "Collectives and communicators", color: "#009e73", pattern: /./ },
];
const [, , LOCKS, FLUSHES, , TRANSFERS, MESSAGES, COLLECTIVES] = CALL_KINDS;

const kindOf = (name) => CALL_KINDS.find((kind) => kind.pattern.test(name));
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const largest = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);

/** Calls, bytes and nanoseconds for each function. */
class Tallies {
  byName = new Map();

  add(record) {
    for (const [name, [calls, bytes, time]] of Object.entries(record)) {
      const tally = this.byName.get(name) ?? { name, calls: 0, bytes: 0, time: 0 };
      tally.calls += calls;
      tally.bytes += bytes;
      tally.time += time;
      this.byName.set(name, tally);
    }
  }

  /** `which` is a kind of call or a pattern of names; without it, all calls count. */
  total(field, which = /./) {
    const matches = (name) => (which instanceof RegExp ? which.test(name) : kindOf(name) === which);
    return sum([...this.byName.values()], (tally) => (matches(tally.name) ? tally[field] : 0));
  }
}

/** Windows of one name and flavour are one window, seen from several ranks. */
function mergeWindows(ranks) {
  const windows = new Map();
  for (const rank of ranks) {
    for (const { name, flavor, route, reason, bytes, instances, calls } of rank.windows) {
      const key = `${flavor} ${name}`;
      const merged = windows.get(key) ??
        { name, flavor, bytes: 0, instances: new Map(), routes: new Map(), tallies: new Tallies() };
      merged.bytes = Math.max(merged.bytes, bytes);
      merged.instances.set(rank.rank, (merged.instances.get(rank.rank) ?? 0) + instances);
      const part = merged.routes.get(`${route} ${reason}`) ??
        { route, reason, bytes: 0, ranks: new Set() };
      part.bytes += bytes;
      part.ranks.add(rank.rank);
      merged.routes.set(`${route} ${reason}`, part);
      merged.tallies.add(calls);
      windows.set(key, merged);
    }
  }
  return [...windows.values()].sort((a, b) => b.tallies.total("time") - a.tallies.total("time"));
}

/** The calls of one function from one line, with each rank's part of them. */
function mergeSites(ranks) {
  const sites = new Map();
  for (const { rank, sites: rows } of ranks) {
    for (const [name, line, calls, time, prompt] of rows) {
      const key = `${name} ${line}`;
      const site = sites.get(key) ?? { name, line, calls: 0, time: 0, parts: new Map() };
      const part = site.parts.get(rank) ?? { rank, calls: 0, time: 0, prompt: 0 };
      for (const tally of [site, part]) {
        tally.calls += calls;
        tally.time += time;
      }
      part.prompt += prompt;
      site.parts.set(rank, part);
      sites.set(key, site);
    }
  }
  return [...sites.values()].map((site) => ({ ...site, parts: [...site.parts.values()] }))
    .sort((a, b) => b.time - a.time);
}

function buildProfile(records) {
  // A rank's later record replaces its earlier ones.
  const ranks = [...new Map(records.map((record) => [record.rank, record])).values()];
  ranks.sort((a, b) => a.rank - b.rank);
  const tallies = new Tallies();
  for (const rank of ranks) {
    rank.tallies = new Tallies();
    for (const part of [rank, ...rank.windows]) {
      rank.tallies.add(part.calls);
      tallies.add(part.calls);
    }
  }
  const flows = ranks.flatMap((rank) =>
    Object.entries(rank.flows).flatMap(([kind, list]) =>
      list.map(([target, operations, amount]) =>
        ({ kind, origin: rank.rank, target, operations, amount }))));
  const rankTime = sum(ranks, (rank) => rank.elapsed);
  return { size: ranks[0].ranks, ranks, tallies, flows, rankTime, windows: mergeWindows(ranks),
           sites: mergeSites(ranks) };
}

function scaled(value, base, units) {
  let step = 0;
  for (; step + 1 < units.length && value >= base; step++) value /= base;
  return `${value >= 1000 ? Math.round(value) : Number(value.toPrecision(3))}${units[step]}`;
}

const exactly = (count) => count.toLocaleString("en-US");
const roughly = (count) => scaled(count, 1000, ["", "k", "M", "G", "T"]);
const asBytes = (bytes) => scaled(bytes, 1024, [" B", " KiB", " MiB", " GiB", " TiB", " PiB"]);
const asTime = (nanoseconds) => scaled(nanoseconds, 1000, [" ns", " µs", " ms", " s"]);
const asPercent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun) => `${exactly(count)} ${noun}${count === 1 ? "" : "s"}`;

const capitalised = (words) => words[0].toUpperCase() + words.slice(1);

/** "rank 3", or "ranks 0-2, 5". */
function asRanks(numbers) {
  const runs = [];
  for (const number of numbers) {
    if (runs.at(-1)?.[1] === number - 1) runs.at(-1)[1] = number;
    else runs.push([number, number]);
  }
  const words = runs.slice(0, 6).map(([first, last]) => (first < last ? `${first}-${last}` : first));
  return `rank${numbers.length > 1 ? "s" : ""} ${words.join(", ")}${runs.length > 6 ? ", …" : ""}`;
}
