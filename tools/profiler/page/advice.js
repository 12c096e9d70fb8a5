// Each rule gives a sentence, or nothing if the numbers do not support it.

const MANY_OPERATIONS = 1000;
const NEARLY_ALL = 0.9;
const NOTABLE_SHARE_OF_TIME = 0.1;
const NOTABLE_NANOSECONDS = 1e7;
const WRITES = /_(Put|Accumulate)$/;

const isNotable = (time, of) => time >= NOTABLE_NANOSECONDS && time >= NOTABLE_SHARE_OF_TIME * of;

function flushAfterEveryWrite({ tallies }) {
  const operations = tallies.total("calls", TRANSFERS);
  const writes = tallies.total("calls", WRITES);
  const flushes = tallies.total("calls", /_Win_flush/);
  // A program that reads needs its flushes, to see the results.
  if (writes < MANY_OPERATIONS || Math.min(writes, flushes) < NEARLY_ALL * operations) return null;
  return `has a flush after every put or accumulate (${exactly(flushes)} for ${exactly(writes)}). ` +
    "Unless each must arrive before the next begins, flush once after a batch.";
}

function lockAroundEveryOperation({ tallies }) {
  const operations = tallies.total("calls", TRANSFERS);
  const locks = tallies.total("calls", LOCKS);
  if (operations < MANY_OPERATIONS || locks < NEARLY_ALL * operations) return null;
  return `is locked for every operation (${exactly(locks)} locks for ${exactly(operations)}). ` +
    "Unless you need the exclusion, call MPI_Win_lock_all once, and flush.";
}

function waitsForLocks({ tallies }, profile) {
  const time = tallies.total("time", LOCKS);
  const average = time / tallies.total("calls", LOCKS);
  // A lock that nobody else holds takes far less than this.
  if (!isNotable(time, profile.rankTime) || average < 1000) return null;
  return `keeps ranks waiting for locks for ${asPercent(time / profile.rankTime)} of the run, ` +
    `${asTime(average)} each. Hold them more briefly, or use shared locks with atomic operations.`;
}

function messagedOwnMemory({ tallies, routes, flavor }, profile) {
  const isOwnMemory = flavor === "create" || flavor === "dynamic";
  // If some parts are mapped, those may be the ones that get the traffic.
  const inUse = [...routes.values()].filter(({ bytes }) => bytes > 0 || flavor === "dynamic");
  const isMessaged = inUse.length > 0 && inUse.every(({ route }) => route === "messaged");
  const time = tallies.total("time", TRANSFERS) + tallies.total("time", FLUSHES);
  if (!isOwnMemory || !isMessaged || !isNotable(time, profile.rankTime)) return null;
  return `is reached by messages, which take ${asPercent(time / profile.rankTime)} of the run. ` +
    "Within a host, memory from MPI_Win_allocate or MPI_Alloc_mem is mapped, which is much faster.";
}

function tinyTransfers({ tallies }, profile) {
  const writes = tallies.total("calls", WRITES);
  const average = tallies.total("bytes", WRITES) / writes;
  const time = tallies.total("time", WRITES);
  if (writes < MANY_OPERATIONS || average > 64 || !isNotable(time, profile.rankTime)) return null;
  return `takes ${exactly(writes)} writes of ${asBytes(average)} on average. ` +
    "A derived datatype can move many scattered elements in one call.";
}

function oneBusyTarget({ flows, size }) {
  const received = new Array(size).fill(0);
  for (const flow of flows) if (flow.kind !== "lock") received[flow.target] += flow.operations;
  const most = largest(received, (count) => count);
  const share = most / sum(received, (count) => count);
  if (size < 4 || most < MANY_OPERATIONS || share < Math.max(0.25, 3 / size)) return null;
  return `Rank ${received.indexOf(most)} is the target of ${asPercent(share)} of all operations. ` +
    "Spreading its data over more ranks would spread the contention.";
}

const placeOf = ({ name, line }) => (line ? `${name} at ${line}` : name);
const numbersOf = (parts) => parts.map(({ rank }) => rank);
const verbFor = (parts, verb) => (parts.length === 1 ? `${verb}s` : verb);

/** All ranks leave such a call together, so whoever spends the least time in it came last. */
function waitsInCollective(site, { rankTime, ranks }) {
  const share = asPercent(site.time / rankTime);
  const longest = largest(site.parts, (part) => part.time);
  const late = site.parts.filter((part) => part.time <= longest / 2);
  const early = site.parts.filter((part) => part.time > longest / 2);
  if (late.length > 0) {
    const average = sum(early, (part) => part.time) / early.length;
    return `${capitalised(asRanks(numbersOf(early)))} ${verbFor(early, "wait")} for ` +
      `${asRanks(numbersOf(late))} in ${placeOf(site)}, for ` +
      `${asPercent(average / (rankTime / ranks.length))} of the run. Even out the work before it.`;
  }
  const shareLast = ({ prompt, calls }) => prompt / Math.max(calls, 1);
  const sometimesLast = site.parts.filter((part) => shareLast(part) >= 0.5 / site.parts.length);
  // A call that is short anyway varies for other reasons.
  if (sometimesLast.length < 2 || site.time / site.calls < 1e4) {
    return `${placeOf(site)} takes ${share} of the run, ${asTime(site.time / site.calls)} each ` +
      "time, and no rank is much later than the others. Call it less often, or move less data.";
  }
  const turns = sometimesLast.sort((a, b) => shareLast(b) - shareLast(a)).slice(0, 4)
    .map((part) => `for rank ${part.rank} in ${asPercent(shareLast(part))}`);
  return `The ranks wait for each other by turns in ${placeOf(site)}, for ${share} of the run: ` +
    `${turns.join(" of the calls, ")} of the calls. Even out the work of each step.`;
}

/** A rank that waits on its own is waiting for those that send to it. */
function waitsForSenders(site, { rankTime, flows }) {
  const longest = largest(site.parts, (part) => part.time);
  const waiting = site.parts.filter((part) => part.time > longest / 2);
  const targets = new Set(numbersOf(waiting));
  const isMessage = kindOf(site.name) === MESSAGES;
  const senders = new Set(flows
    .filter(({ kind, origin, target }) => targets.has(target) && origin !== target &&
      kind !== "lock" && (kind === "message") === isMessage)
    .map(({ origin }) => origin));
  const whom = senders.size > 0 ? ` for ${asRanks([...senders])}` : "";
  return `${capitalised(asRanks([...targets]))} ${verbFor(waiting, "wait")}${whom} in ` +
    `${placeOf(site)}, which takes ${asPercent(site.time / rankTime)} of the run.`;
}

const MOST_WAITS = 3;
const WAITS_FOR_SENDERS = /_(Recv|M?probe|Probe|Sendrecv|Wait|Win_wait)/;

function waits(profile) {
  const ruleFor = ({ name }) => {
    if (WAITS_FOR_SENDERS.test(name)) return waitsForSenders;
    return name === "MPI_Win_fence" || kindOf(name) === COLLECTIVES ? waitsInCollective : null;
  };
  const sites = profile.sites.filter(ruleFor);
  // The waiting may be spread over many lines.
  if (!isNotable(sum(sites, (site) => site.time), profile.rankTime)) return [];
  return sites.filter((site) => site.time >= sites[0].time / 4).slice(0, MOST_WAITS)
    .map((site) => ruleFor(site)(site, profile));
}

const WINDOW_RULES = [
  waitsForLocks, flushAfterEveryWrite, lockAroundEveryOperation, messagedOwnMemory, tinyTransfers,
];

function adviseOn(profile) {
  const onWindows = profile.windows.flatMap((window) =>
    WINDOW_RULES.map((rule) => rule(window, profile))
      .filter(Boolean)
      .map((sentence) => `Window “${window.name}” ${sentence}`));
  return [...waits(profile), oneBusyTarget(profile), ...onWindows].filter(Boolean);
}
