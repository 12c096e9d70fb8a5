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

function unevenWork({ ranks, rankTime }) {
  const waits = ranks.map(({ tallies }) =>
    tallies.total("time", WINDOW_WAITS) + tallies.total("time", COLLECTIVES));
  const least = waits.reduce((a, b) => Math.min(a, b));
  const others = (sum(waits, (wait) => wait) - least) / (ranks.length - 1);
  const gap = others - least;
  if (!isNotable(gap, (2 * rankTime) / ranks.length) || least > others / 2) return null;
  return `Rank ${ranks[waits.indexOf(least)].rank} spends ${asTime(least)} in fences and ` +
    `collectives, and the others ${asTime(others)} on average: they wait for it. Even out the work.`;
}

const WINDOW_RULES = [
  waitsForLocks, flushAfterEveryWrite, lockAroundEveryOperation, messagedOwnMemory, tinyTransfers,
];

function adviseOn(profile) {
  const onWindows = profile.windows.flatMap((window) =>
    WINDOW_RULES.map((rule) => rule(window, profile))
      .filter(Boolean)
      .map((sentence) => `Window “${window.name}” ${sentence}`));
  return [unevenWork(profile), oneBusyTarget(profile), ...onWindows].filter(Boolean);
}
