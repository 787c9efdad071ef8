// Package openhands reads OpenHands's conversations and installs skills for it.
//
// A run is a list of events, in which an observation answers an action. V1 (the
// SDK and the CLI) and V0 spell them differently. Both keep a file per event,
// and V0 also exports them as one array. V1's agent server gives them as an
// array or in pages. Times are local, and name no zone.
//
// Checked against the CLI 1.16.0 with the SDK 1.21.0, and V0 exports of early
// 2025. V0's folders and V1's sub-agents are known only from the source of
// OpenHands 0.62.0 and of the SDK 1.58.2.
package openhands

import (
	_ "embed"
	"errors"

	"github.com/knack/knack/sdk/adapter"
)

//go:embed manifest.json
var manifest string

// Adapter returns the adapter for OpenHands.
func Adapter() adapter.Adapter {
	return adapter.Adapter{Manifest: manifest, Parse: parse, Emit: adapter.LinkSkills}
}

func parse(in *adapter.Source, out *adapter.Events) error {
	switch in.Format {
	case "conversation":
		parseConversations(in, out)
	case "saved-events":
		parseSavedEvents(in, out)
	case "v0-session":
		parseSession(in, out)
	case "v0-export":
		parseExport(in, out)
	default:
		return errors.New(`unknown format "` + in.Format + `"`)
	}
	return nil
}
