// Package dispatch plans the runs of models that take files and make files, such as
// the segmenters of medical scans that ABLInfer and DeepInfer describe.
//
// A [Spec] says what a model takes and makes, and a [Config] what one run gives
// it. Together they make a [Plan], which has the model's arguments and the
// processing of its files. Planning reads no file but the specification, and
// starts nothing: the Dispatch method of a runtime in package actors does that,
// through the seam of [File.Process], [File.Processing], [Plan.FileMap] and [Plan.Flags].
//
// docs/dispatch.md describes the formats.
package dispatch
