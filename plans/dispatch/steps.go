package dispatch

// A Step is one of the eleven steps of a run.
type Step int

// The steps, in order. A run with windows repeats SaveInput, RunCommand and LoadOutput for each.
const (
	// ValidateConfig checks the backend's own settings.
	ValidateConfig Step = iota + 1
	// ValidateModelConfig makes the [Plan], and checks the files and that the backend has the model.
	ValidateModelConfig
	MakeFileMap
	MakeFlags
	MakeCommand
	Preprocess
	// SaveInput brings the inputs to the model, and LoadOutput fetches its outputs.
	SaveInput
	RunCommand
	LoadOutput
	Postprocess
	// Cleanup ends every run, whether or not it has failed.
	Cleanup
)

var stepNames = [...]string{
	"", "validate config", "validate model config", "make file map", "make flags", "make command",
	"preprocess", "save input", "run command", "load output", "postprocess", "cleanup",
}

func (s Step) String() string {
	if s < ValidateConfig || s > Cleanup {
		return "unknown step"
	}
	return stepNames[s]
}

// A Stage is a part of a run, as its progress is reported.
type Stage string

// The stages, in order.
const (
	StageInitial     Stage = "Initial"
	StageValidate    Stage = "Validate"
	StagePreprocess  Stage = "Preprocess"
	StageSave        Stage = "Save"
	StageRun         Stage = "Run"
	StageLoad        Stage = "Load"
	StagePostprocess Stage = "Postprocess"
)

// A Report tells of a run's progress.
type Report struct {
	Stage Stage
	// StageDone and OperationDone go from 0 to 1 in the stage, and in its present file or window.
	StageDone, OperationDone float64
	// Text is one line, or is empty if only the figures are new.
	Text string
	// Printed means that the text is the model's own.
	Printed bool
}
