// Package membership is a driver's view of its workers: which of them answer, which
// are members, how fast they are, and the link to each.
//
// A [List] pings every address at each tick. It admits a worker that answers and could
// give the driver's bits, and expels one that falls silent, restarts or is out of its
// peers' reach. A worker that comes back is a new member with a new id, so
// nothing that it said before can be mistaken for news.
//
// Silence cannot be told from death, so a live worker may be expelled. That costs time
// and never a result. The list knows nothing of jobs: it only says that it has changed.
package membership
