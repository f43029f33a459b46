// Package backend has the places where a dispatched model can run: a [Process] on
// this machine, a container of a [Docker] engine, or a [Remote] server.
//
// Each is an [actors.Backend], and may serve several runs at once. None passes
// anything through a shell, and each leaves nothing behind when a run ends.
package backend
