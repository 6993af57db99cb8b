package fault

// Code names a kind of failure. Codes are public: programs branch on them, so they are never renamed.
type Code string

// The codes. Catalog says what each one means.
const (
	InvalidArgument  Code = "INVALID_ARGUMENT"
	OutOfRange       Code = "OUT_OF_RANGE"
	UnknownTool      Code = "UNKNOWN_TOOL"
	PermissionDenied Code = "PERMISSION_DENIED"
	OutsideWorkspace Code = "PATH_OUTSIDE_WORKSPACE"
	FileNotFound     Code = "FILE_NOT_FOUND"
	FileExists       Code = "FILE_EXISTS"
	NotAnImage       Code = "NOT_AN_IMAGE"
	FileDamaged      Code = "FILE_DAMAGED"
	FontNotFound     Code = "FONT_NOT_FOUND"
	DocumentNotFound Code = "DOCUMENT_NOT_FOUND"
	LayerNotFound    Code = "LAYER_NOT_FOUND"
	JobNotFound      Code = "JOB_NOT_FOUND"
	Ambiguous        Code = "AMBIGUOUS"
	InvalidState     Code = "INVALID_STATE"
	MaskExists       Code = "MASK_EXISTS"
	UnsavedChanges   Code = "UNSAVED_CHANGES"
	Unsupported      Code = "UNSUPPORTED"
	LimitExceeded    Code = "LIMIT_EXCEEDED"
	Busy             Code = "BUSY"
	Cancelled        Code = "CANCELLED"
	Timeout          Code = "TIMEOUT"
	ProgramNotFound  Code = "PROGRAM_NOT_FOUND"
	ProgramFailed    Code = "PROGRAM_FAILED"
	ProgramTooOld    Code = "PROGRAM_TOO_OLD"
	HostRefused      Code = "HOST_REFUSED"
	HostLost         Code = "HOST_LOST"
	OutcomeUnknown   Code = "OUTCOME_UNKNOWN"
	HostNotConnected Code = "HOST_NOT_CONNECTED"
	HostBusy         Code = "HOST_BUSY"
	VersionMismatch  Code = "VERSION_MISMATCH"
	NotFound         Code = "NOT_FOUND"
	InvalidGraph     Code = "INVALID_GRAPH"
	InvalidOutput    Code = "INVALID_OUTPUT"
	MissingResources Code = "MISSING_RESOURCES"
	ModelUnavailable Code = "MODEL_UNAVAILABLE"
	SubjectNotFound  Code = "SUBJECT_NOT_FOUND"
	InvalidWorkflow  Code = "INVALID_WORKFLOW"
	InvalidSettings  Code = "INVALID_SETTINGS"
	JournalDamaged   Code = "JOURNAL_DAMAGED"
	IO               Code = "IO_ERROR"
	Internal         Code = "INTERNAL"
)

// Entry documents a code.
type Entry struct {
	Code    Code
	Meaning string
	// Hint is given when the place that failed has no better one.
	Hint string
}

// Catalog lists every code, in the order of the reference page.
var Catalog = []Entry{
	{InvalidArgument, "An argument is missing, unknown, of the wrong type, or means nothing here.", "Correct the argument and call again."},
	{OutOfRange, "A value lies outside its range.", "Use a value within the range."},
	{UnknownTool, "No enabled tool has this name.", "List the tools to see their names."},
	{PermissionDenied, "The call needs a level that is not allowed.", "Ask the user to restart Easel with the level in --allow."},
	{OutsideWorkspace, "A path, or a link on it, leaves the workspace.", "Use a path inside the workspace, or ask the user to add its folder with --workspace."},
	{FileNotFound, "No file is at the path.", "Call files_list to see the files in the workspace."},
	{FileExists, "The output is already there.", "Choose another path, or pass overwrite: true."},
	{NotAnImage, "The content is not an image that Easel recognises.", "Give a JPEG, PNG, TIFF, WebP, GIF, BMP or PSD file."},
	{FileDamaged, "The file is cut short or inconsistent.", "Copy, download or export the file again."},
	{FontNotFound, "No installed font has this name, or none can draw the text.", "Call font_list to see the installed fonts."},
	{DocumentNotFound, "No open document has this handle.", "Call document_list, or open one with document_open."},
	{LayerNotFound, "The document has no such layer.", "Call document_info to see the layers."},
	{JobNotFound, "This process has no such job.", "Call job_status without a job to list them."},
	{Ambiguous, "Several documents, layers or files could be meant.", "Name one of the candidates."},
	{InvalidState, "The call makes no sense for the document as it is now.", "Call document_info to see its state."},
	{MaskExists, "The layer has a mask, and masks are never replaced.", "Add to it with mask, action dab or gradient, or remove it first with action delete."},
	{UnsavedChanges, "Closing would discard edits.", "Export what you need, then pass discard: true."},
	{Unsupported, "The request is valid, but this host or format cannot do it.", "Call status to see what is available."},
	{LimitExceeded, "The work is larger than a limit in the settings.", "Use a smaller input, or ask the user to raise the limit in the settings."},
	{Busy, "Another call or process is holding the document or file.", "Call again when the other work has finished."},
	{Cancelled, "The call was cancelled and rolled back.", "Call again if the work is still wanted."},
	{Timeout, "The work ran past its deadline and was ended.", "Call again with less work."},
	{ProgramNotFound, "An external program is missing or cannot be run.", "Install the program, or correct its path in the settings."},
	{ProgramFailed, "An external program ended with an error.", "Read its output in the message."},
	{ProgramTooOld, "An external program is there, but in a version that Easel cannot use.", "Install a newer version."},
	{HostRefused, "The app that holds the document refused an operation.", "Read its reason in the message; document_info shows the document's state."},
	{HostLost, "The app cannot be reached, or went away during the call.", "Start the app again, then call document_list."},
	{OutcomeUnknown, "The app did not stop when told to, so part of the edit may still take effect.", "When the app answers again, check the document with document_info and preview."},
	{HostNotConnected, "The app is closed, or its plug-in is not installed or paired.", "Call status to see how to connect it."},
	{HostBusy, "A dialog or an unfinished tool in the app is in the way.", "Ask the user to finish or close it, then call again."},
	{VersionMismatch, "A plug-in or worker speaks another version of Easel's protocol.", "Install the one that comes with this Easel."},
	{NotFound, "No template, node, action, workflow or processor has this name.", "List them to see their names."},
	{InvalidGraph, "A Graphite document is malformed, or cannot be evaluated.", "Call graphite_validate to see every problem."},
	{InvalidOutput, "An external program left no result, or one that failed its checks.", "Read its output in the message."},
	{MissingResources, "A scene needs files that are absent, or outside the workspace.", "Call toonz_validate to list them, and toonz_collect to repair a copy."},
	{ModelUnavailable, "The request needs a vision model that is not installed, or cannot run.", "Ask the user to run easel models list."},
	{SubjectNotFound, "Nothing in the picture answers to the request.", "Give a box or a point on the subject, or other words for it."},
	{InvalidWorkflow, "A workflow or an extension's manifest has a mistake.", "Correct the line that the message names."},
	{InvalidSettings, "A flag, variable or settings file is wrong.", "Correct the setting; easel doctor shows the ones in use."},
	{JournalDamaged, "A document's stored edits cannot be read.", "Close the document with discard: true and open its file again."},
	{IO, "The operating system refused a read or a write.", "Check the free disk space and the permissions of the folder."},
	{Internal, "A fault in Easel. The call was rolled back.", "Please report this, with the log that --log-level debug prints."},
}
