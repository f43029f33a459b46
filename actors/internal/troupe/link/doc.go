// Package link carries notes and tiles between the members of one driver.
//
// Each member has an [Endpoint], with a [Link] to each peer. A link delivers in order,
// without loss or repetition, over a network that may lose, repeat and reorder
// envelopes. What is added to it during a step leaves as one envelope at the step's end.
//
// Flow control is by credit. A [Shipment] takes some when it is sent, and the receiver
// repays it once the bytes are in its own budget. So what is in transit is bounded,
// and a slow receiver holds its sender back.
//
// A link never gives up on a peer: it retries until its owner cuts it. It does
// not know what a tile or a note means, and notes take no credit.
package link
