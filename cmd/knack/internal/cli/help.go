package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// section is a heading of `knack --help`, with its commands in the order shown.
type section struct {
	title    string
	commands []*cobra.Command
}

func (a *app) sections() []section {
	list := func(commands ...*cobra.Command) []*cobra.Command { return commands }
	return []section{
		{"Start here", list(a.demoCommand(), a.learnCommand(), a.reviewCommand(), a.setupCommand(), a.rememberCommand())},
		{"Ask the history", list(a.statusCommand(), a.reportCommand(), a.searchCommand(), a.trajCommand(), a.backtestCommand(), a.hintCommand())},
		{"Write and steer skills", list(a.skillCommand(), a.lessonCommand(), a.writerCommand(), a.dossierCommand(), a.proposeCommand(), a.mineCommand())},
		{"Move skills in and out", list(a.exportCommand(), a.importCommand(), a.adoptCommand())},
		{"Choose what is read", list(a.projectCommand(), a.ignoreCommand(), a.forgetCommand(), a.registryCommand(), a.adapterCommand())},
		{"Keep it running", list(a.serveCommand(), a.serviceCommand(), a.openCommand(), a.mcpCommand())},
		{"Work as a team", append(a.membershipCommands(), a.teamCommand(), a.tokenCommand(), a.auditCommand())},
		{"Look after knack", list(a.configCommand(), a.doctorCommand(), a.checkCommand(), a.backupCommand(), a.restoreCommand(), a.uninstallCommand(), a.versionCommand())},
	}
}

// addSections gives the root its commands, each with an example.
func addSections(root *cobra.Command, sections []section) {
	for _, s := range sections {
		root.AddGroup(&cobra.Group{ID: s.title, Title: s.title + ":"})
		for _, cmd := range s.commands {
			cmd.GroupID = s.title
			root.AddCommand(cmd)
		}
	}
	last := sections[len(sections)-1].title
	root.SetHelpCommandGroupID(last)
	root.SetCompletionCommandGroupID(last)
	addExamples(root)
}

// addExamples gives each command that has no example of its own the one in [examples]. A group shows the first of its commands'.
func addExamples(cmd *cobra.Command) {
	subs := cmd.Commands()
	for _, sub := range subs {
		addExamples(sub)
	}
	switch lines := examples[strings.TrimPrefix(cmd.CommandPath(), "knack ")]; {
	case cmd.Example != "":
	case lines != "":
		cmd.Example = "  knack " + strings.ReplaceAll(lines, "\n", "\n  knack ")
	case cmd.HasParent():
		var first []string
		for _, sub := range subs[:min(len(subs), 3)] {
			line, _, _ := strings.Cut(sub.Example, "\n")
			first = append(first, line)
		}
		cmd.Example = strings.Join(slices.Compact(first), "\n")
	}
}
