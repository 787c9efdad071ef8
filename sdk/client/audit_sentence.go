package client

import (
	"regexp"
	"strconv"
	"strings"
)

// auditWords says each action in the past tense. {KEY} stands for that value of the entry's target,
// and a part in square brackets is left out if its value is missing.
var auditWords = map[string]string{
	"POST /repair":                    "repaired the home",
	"POST /backup":                    "made a backup",
	"POST /restore":                   "asked to restore a backup",
	"restore":                         "restored the backup[ of {created}]",
	"POST /learn":                     "learnt from the logs",
	"POST /install":                   "installed the live skills",
	"POST /uninstall":                 "uninstalled the skills",
	"POST /import":                    "imported skills[ from {source}]",
	"POST /adopt":                     "adopted skills",
	"POST /unadopt":                   "stopped following adopted skills",
	"POST /export/repo":               "exported skills to a checkout",
	"POST /forge":                     "drafted a runnable skill[ from session {trajectory}]",
	"POST /propose":                   "handed in a writer's reply",
	"POST /remember":                  "dictated or proposed a rule",
	"POST /review/blocks/:id/decline": "declined the suggested block {id}",
	"POST /team/quota":                "changed the quotas",
	"POST /reindex":                   "rebuilt the search index",
	"POST /forget":                    "erased[ session {trajectory}][ project {project}][ all that {person} uploaded]",

	"PUT /skills/:name":           "edited {name}",
	"POST /skills/:name/ask":      "put {name} to the model",
	"POST /skills/:name/approve":  "approved {name}",
	"POST /skills/:name/reject":   "rejected the waiting version of {name}",
	"POST /skills/:name/promote":  "promoted the trial version of {name}",
	"POST /skills/:name/discard":  "discarded the trial version of {name}",
	"POST /skills/:name/rollback": "rolled {name} back[ to {to}]",
	"POST /skills/:name/freeze":   "froze {name}",
	"POST /skills/:name/unfreeze": "unfroze {name}",
	"POST /skills/:name/retire":   "retired {name}",
	"POST /skills/:name/restore":  "restored {name}",
	"POST /skills/:name/merge":    "merged {from} into {name}",

	"skill " + string(SkillCreated):    "created {name}[ at {commit}]",
	"skill " + string(SkillUpdated):    "updated {name}[ to {commit}]",
	"skill " + string(SkillRetired):    "took {name} from the agents",
	"skill " + string(SkillRestored):   "made {name} live again[ at {commit}]",
	"skill " + string(SkillOnTrial):    "put {name} on trial[ at {commit}]",
	"skill " + string(SkillPromoted):   "made the trial version of {name} live[ at {commit}]",
	"skill " + string(SkillDiscarded):  "set the trial version of {name} aside",
	"skill " + string(SkillInReview):   "held {name} for review[ at {commit}]",
	"skill " + string(SkillTrialEnded): "ended the trial of {name} with no verdict",
	"skill " + string(SkillRejected):   "set the waiting version of {name} aside",
	"skill " + string(SkillApproved):   "made {name} runnable[ at {commit}]",
	"skill " + string(SkillFrozen):     "stopped rewriting {name}",
	"skill " + string(SkillUnfrozen):   "resumed rewriting {name}",

	"PUT /lessons/:id":          "reworded lesson {id}",
	"POST /lessons/:id/approve": "approved lesson {id}",
	"POST /lessons/:id/discard": "turned down a rewording of lesson {id}",
	"POST /lessons/:id/reject":  "rejected lesson {id}",
	"POST /lessons/:id/restore": "restored lesson {id}",
	"POST /mine/:id/apply":      "applied proposal {id}",
	"POST /mine/:id/dismiss":    "dismissed proposal {id}",

	"POST /projects/join":   "joined two projects",
	"POST /projects/part":   "parted a project in two",
	"POST /registry/dirs":   "registered the folder {path}",
	"DELETE /registry/dirs": "unregistered the folder {path}",
	"POST /ignored":         "ignored {path}",
	"DELETE /ignored":       "stopped ignoring {path}",

	"POST /team/upload":            "uploaded to the hub",
	"POST /team/retract":           "took back {trajectories} of their sessions",
	"POST /team/settings":          "changed the team's settings[: approval is {approval}]",
	"POST /team/edits/:id/approve": "approved a member's edit {id}",
	"POST /team/edits/:id/reject":  "rejected a member's edit {id}",
	"POST /membership":             "joined a team's hub",
	"DELETE /membership":           "left the team's hub",
	"POST /membership/shared":      "shared {path} with the team",
	"DELETE /membership/shared":    "stopped sharing {project}",
	"POST /membership/sync":        "synced with the team's hub",
	"POST /tokens":                 "made a token for {name}[ as {role}]",
	"DELETE /tokens/:name":         "revoked the token of {name}",

	"POST /adapters/files":   "added an adapter",
	"DELETE /adapters/files": "removed the adapter {name}",
	"POST /adapters/trust":   "trusted an adapter",
	"DELETE /adapters/trust": "stopped trusting the adapter {name}",
}

// Sentence says the entry in plain words, such as "ada approved test-ledger".
// An action that this release does not know is given as it was recorded.
func (e AuditEntry) Sentence() string {
	words, known := auditWords[e.Action]
	if !known {
		words = strings.TrimSpace(e.Action + " " + e.Target)
	} else {
		words = fillIn(words+"[ in tenant {tenant}]", targetValues(e.Target))
	}
	if e.Failed {
		words += ", which failed on the way"
	}
	switch e.Actor {
	case "(owner)":
		return "the owner " + words
	case "(operator)":
		return "an operator " + words
	case "(knack)":
		return "knack " + words
	case "knack":
		return "the holder of the token knack " + words
	}
	return e.Actor + " " + words
}

// targetValues reads KEY=VALUE pairs. A value that is not one word stays in its quotes.
func targetValues(target string) map[string]string {
	values := map[string]string{}
	for target != "" {
		key, rest, _ := strings.Cut(target, "=")
		value, err := strconv.QuotedPrefix(rest)
		if err != nil || rest[0] != '"' {
			value, _, _ = strings.Cut(rest, " ")
		}
		values[key], target = value, strings.TrimPrefix(rest[len(value):], " ")
	}
	const shortCommit = 12
	values["commit"] = values["commit"][:min(len(values["commit"]), shortCommit)]
	values["approval"] = map[string]string{"true": "on", "false": "off"}[values["approval"]]
	return values
}

var auditSlot = regexp.MustCompile(`\[([^{]*)\{(\w+)\}([^\]]*)\]|\{(\w+)\}`)

func fillIn(words string, values map[string]string) string {
	return auditSlot.ReplaceAllStringFunc(words, func(slot string) string {
		m := auditSlot.FindStringSubmatch(slot)
		if value := values[m[2]+m[4]]; value != "" {
			return m[1] + value + m[3]
		}
		return ""
	})
}
