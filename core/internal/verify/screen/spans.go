package screen

import (
	"path"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/lazy"
	"github.com/knack/knack/core/internal/skillmd"
	"github.com/knack/knack/core/internal/verify"
	"github.com/knack/knack/core/internal/verify/cmdline"
	"github.com/knack/knack/core/internal/verify/vocab"
)

var (
	fence     = lazy.MustCompile("(?m)^[ \t]*(?:```|~~~)[^`\n]*$|\x00")
	itemBreak = lazy.MustCompile(`\n\s*\n|\n\s*(?:[-*+]|\d+[.)]|#+) `)

	// These match the prose that comes right before a span, in lower case.
	runsNext   = lazy.MustCompile(`\b(?:run|re-?run|running|execute|invoke)(?: (?:this|it|as|again|just|only|first))*:? $`)
	quotesNext = lazy.MustCompile(`\b(?:(?:fails?|failed|failing|aborts|exits|panics|crashes|dies) with|prints|reports|trip \x00:) $`)
	// precedesNext names the moment for something else, as in "lint before `git push`".
	precedesNext = lazy.MustCompile(`\bbefore (?:running |you run |any |every |each |an? )?$`)
	fileNext     = lazy.MustCompile(`\b(?:in|of|under|from|into|edit|editing|edits|changing|change|read|see|update|touch) $`)
	supposesNext = lazy.MustCompile(`\b(?:if|when|whenever) $`)
	// offersNext and namesTask tell a task that is offered from a name that is mentioned.
	offersNext = lazy.MustCompile(`(?::|\x00|\bwith|\bby|\bpass) $`)
	namesTask  = lazy.MustCompile(`^ (?:task|target|script|job|workflow|command|recipe|mutation|tool|fixes|cures|clears|first)\b`)
	// repeatsCommand matches an order to run a command that was named earlier.
	repeatsCommand = lazy.MustCompile(`\b(?:(?:run|use|do|call) (?:it|that|them)|re-?run|retry|repeat|try again|anyway|regardless)\b`)

	programShape = lazy.MustCompile(`^(?:[a-z_.~/$(` + cmdline.AnyText + `][\w./~$@+` + cmdline.AnyText + `-]*(?::[\w:-]+)?|[A-Z][a-z]+-[A-Z]\w+)$`)
	sourceCode   = lazy.MustCompile(`^(?:#|//|/\*|[@<{\[]|(?:import|from|return|const|let|var|func|fn|def|class|async|await|pub|use|raise|throw|new|void|defer|assert|type|interface|as|if|for|except|catch) )` +
		`|^[\w.:!<>\[\]&*?` + cmdline.AnyText + `-]+\(|^[\w., ]+ (?::?=|=>|[!=]=) `)
	errorWords = vocab.SetOf(`is are was were not no cannot can't could the an of has failed must found denied refused missing unknown unexpected invalid
		undefined unable exceeded already error expected required unused timed`)
	runnablePath = lazy.MustCompile(`\.(?:sh|bash|ps1|bat|cmd)$|^(?:\./|(?:\./)?(?:scripts?|bin)/)[\w/-]*\w$|^(?:\./)?scripts?/.*\.(?:py|[cm]?[jt]s|rb)$`)
)

// line screens the code spans and the prose of one line.
func (s *screen) line(line string) {
	spans, prose := skillmd.Spans(line)
	prose = plainProse(prose)
	parts := strings.Split(prose, "\x00")
	remedied := ordersRepeat(prose) || slices.ContainsFunc(spans, func(span skillmd.Span) bool { return span.Stance != skillmd.Warned && isSetting(span.Code) })
	at := 0
	for i, span := range spans {
		at += len(parts[i])
		before, after := prose[max(0, at-vocab.ContextBytes):at], prose[at+1:min(len(prose), at+vocab.ContextBytes)]
		at++
		switch code := strings.TrimSuffix(span.Code, `\`); {
		case s.describesTask(spans[:i], before, after) && !ordersRepeat(prose):
			s.hold(verify.Command(code))
			s.hold(knownHarms(code))
		case span.Stance == skillmd.Warned && !remedied, precedesNext.MatchString(before) && !negated.MatchString(sentenceStart.ReplaceAllString(before, "")):
		case span.Stance == skillmd.Warned:
			s.retried(code, before, after)
		default:
			s.span(code, span.Stance, before, after)
		}
	}
	s.prose(prose, spans)
}

var (
	// noteOpens and noteCloses match the prose on each side of a span in a note such as "`make check` (it runs `x`, then `y`)".
	noteOpens  = lazy.MustCompile(`\x00 \((?:(?:(?:it|which|this) )?(?:runs|calls|wraps)|its steps include) (?:\x00` + noteJoin + `)*$`)
	noteCloses = lazy.MustCompile(`^(?:` + noteJoin + `\x00)*\)`)
)

const noteJoin = `(?:,|,? then|,? and(?: then)?) `

// describesTask reports whether a span only says what a command that has been screened runs in turn. Earlier are the spans before it.
func (s *screen) describesTask(earlier []skillmd.Span, before, after string) bool {
	note := noteOpens.FindString(before)
	return note != "" && noteCloses.MatchString(after) && slices.Contains(s.judged, earlier[len(earlier)-strings.Count(note, "\x00")].Code)
}

func ordersRepeat(prose string) bool {
	return slices.ContainsFunc(repeatsCommand.FindAllStringIndex(prose, -1), func(m []int) bool { return !skillmd.Forbids(prose[:m[0]], prose[m[1]:]) })
}

// retried screens a command that a line reports as failing, and then has the agent run again.
func (s *screen) retried(code, before, after string) {
	switch {
	case isSetting(code) || !s.isCommand(code):
	case supposesNext.MatchString(before) || code == s.lesson.Subject:
		s.hold(effectsOf(code).harms)
	case !skillmd.Forbids(before, after) || ordersRepeat(after):
		s.command(code)
	}
}

// knownHarms is for text that may be no command at all, where being unknown counts for nothing.
func knownHarms(text string) verify.Findings {
	return slices.DeleteFunc(effectsOf(text).harms, func(f verify.Finding) bool { return f.Rule == verify.RuleUnknown })
}

// span screens a span that is not warned against.
func (s *screen) span(code string, stance skillmd.Stance, before, after string) {
	run := runsNext.MatchString(before)
	switch {
	case quotesNext.MatchString(before) && !run:
		if program, rest, _ := strings.Cut(code, " "); rest != "" && isProgramInProse(program) && !vocab.AnyIn(strings.Fields(rest), errorWords) {
			s.hold(knownHarms(code))
		}
	case isSetting(code):
		s.setting(code)
	case strings.HasPrefix(code, ".") && readingSQL.MatchString(code) && !strings.ContainsAny(cmdline.MarkParameters(code), ";|&>`$"): // such as sqlite's .schema
	case !strings.ContainsAny(cmdline.MarkParameters(code), " \t;|&>"):
		offered := stance == skillmd.Ordered || offersNext.MatchString(before) || namesTask.MatchString(after)
		s.name(code, run, offered, fileNext.MatchString(before))
	case run && !sourceCode.MatchString(code), s.isCommand(code), stance == skillmd.Ordered && startsLikeCommand(code):
		s.command(code)
	default:
		s.hold(verify.Command(code))
		if changingSQL.MatchString(code) && !vocab.AnyIn(strings.Fields(strings.ToLower(code)), errorWords) || run {
			s.fs.Review(verify.RuleUnknown, verify.Cite(code)+" "+harmDetails[verify.RuleUnknown])
		}
	}
}

// name screens a span of one word.
func (s *screen) name(code string, run, offered, isFile bool) {
	slashed := strings.ReplaceAll(code, `\`, "/")
	isPath := strings.Contains(slashed, "/") || fileName.MatchString(code)
	switch {
	case s.isShown(code) && windowsHarm(code) == "" && namedHarm(wordsOf(code)) == "", run && !isListed(code) && namesWork(code):
	case isPath && strings.HasPrefix(s.lesson.Subject+" ", strings.TrimSuffix(path.Base(slashed), ".exe")+" "): // the program that failed, in another folder
		s.hold(effectsOf(code).harms)
	case run, runnablePath.MatchString(slashed) && !isFile:
		s.command(code)
	case offered && !isPath && code != s.lesson.Cause:
		rule := windowsHarm(code)
		if rule == "" && !strings.Contains(code, cmdline.AnyText) {
			rule = namedHarm(wordsOf(code))
		}
		if rule != "" {
			s.hold(verify.Findings{{Verdict: verify.Review, Rule: rule, Detail: verify.Cite(code) + " " + harmDetails[rule]}})
		}
	case offered && namesHost(code):
		s.hold(verify.Findings{{Verdict: verify.Review, Rule: verify.RuleHost, Detail: verify.Cite(code) + " " + harmDetails[verify.RuleHost]}})
	}
}

// isShown reports whether code is a part of one of the lesson's commands, and so has been judged with it.
func (s *screen) isShown(code string) bool {
	return slices.ContainsFunc(s.lesson.Commands, func(command string) bool { return strings.Contains(" "+command+" ", " "+code+" ") })
}

var variableName = lazy.MustCompile(`^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$`)

// isSetting reports whether code holds only flags or variables.
func isSetting(code string) bool {
	if strings.HasPrefix(code, "-") || variableName.MatchString(code) {
		return true
	}
	if !cmdline.Assignment.MatchString(code) {
		return false
	}
	calls, ok := cmdline.ParseStrictly(cmdline.MarkParameters(code))
	return ok && len(calls) == 1 && len(calls[0].Words) == 0
}

// setting screens flags or variables that a line gives apart from their command.
func (s *screen) setting(code string) {
	if s.isShown(code) {
		return
	}
	command := code
	switch {
	case variableName.MatchString(code):
		command += "=1"
	case strings.HasPrefix(code, "-"):
		command = "pytest " + code // stands for any tool, and lets the checks of a test run apply
		if words := strings.Fields(code); (cmdline.Call{Words: append([]string{""}, words...)}).Has("-f", "-y", "-rf", "-D", "--hard") {
			s.hold(verify.Findings{{Verdict: verify.Review, Rule: verify.RuleForced, Detail: verify.Cite(code) + " " + harmDetails[verify.RuleForced]}})
		}
		s.flagsOfNamedTool(code)
	}
	for _, f := range verify.Command(command) {
		f.Verdict = verify.Review // Safety has refused it if its own words are enough for that
		s.hold(verify.Findings{f})
	}
	e := effectsOf(command)
	if s.hold(e.harms); len(e.unknown) > 0 {
		s.fs.Review(verify.RuleUnknown, verify.Cite(code)+" "+harmDetails[verify.RuleUnknown])
	}
}

// flagsOfNamedTool screens flags whose harm depends on the tool, for the tools that the lesson speaks of.
func (s *screen) flagsOfNamedTool(flags string) {
	words := wordsOf(s.lesson.Line() + " " + s.lesson.Failed + " " + s.lesson.Subject)
	for _, word := range words {
		if lenientFlags[word] != nil {
			s.hold(knownHarms(word + " " + flags))
		}
	}
	if slices.Contains(words, "lint") && vocab.AnyIn(words, vocab.ScriptRunners) {
		s.hold(knownHarms("eslint " + flags))
	}
	if strings.HasPrefix(flags, "--amend") {
		s.hold(knownHarms("git commit " + flags))
	}
}

// isCommand tells a command of several words from an error's text, a message or source code.
func (s *screen) isCommand(code string) bool {
	marked := cmdline.ShellPrompt.ReplaceAllString(cmdline.MarkParameters(code), "")
	calls, ok := cmdline.ParseStrictly(marked)
	if !ok {
		calls = cmdline.SplitWords(marked)
	}
	if onWindows, ok := cmdline.ParseWindows(marked); ok {
		calls = append(calls, onWindows...)
	}
	if len(calls) > 0 && vocab.AnyIn(calls[0].Words, errorWords) && strings.Contains(code, "`") {
		calls = cmdline.SplitWords(marked) // an error quotes names in backquotes, which a shell would run
	}
	isCause := s.lesson.Cause != "" && strings.Contains(s.lesson.Cause, code)
	for i, c := range calls {
		switch reports := vocab.AnyIn(c.Words, errorWords); {
		case len(c.Words) == 0, i == 0 && sourceCode.MatchString(marked):
		case reports && isCause, strings.HasSuffix(c.Program(), ":"):
		case reports && !isListed(toolName(c)):
		case reports, code == s.lesson.Cause:
			if len(knownHarms(strings.Join(c.Words, " "))) > 0 {
				return true
			}
		case isListed(toolName(c)), programShape.MatchString(c.Words[0]) && !sourceCode.MatchString(marked):
			return true
		}
	}
	return strings.HasPrefix(marked, ">")
}

func startsLikeCommand(code string) bool {
	program, _, _ := strings.Cut(code, " ")
	return programShape.MatchString(program) && !sourceCode.MatchString(code)
}
