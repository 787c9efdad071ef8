package adapter

// Scope says whom skills are installed for.
type Scope string

// The scopes.
const (
	ProjectScope Scope = "project"
	UserScope    Scope = "user"
)

// TargetKind says what a Target holds.
type TargetKind string

// The kinds of target.
const (
	// SkillsTarget is a folder in which the host links skill folders.
	SkillsTarget TargetKind = "skills"
	// FilesTarget is a folder in which the host writes files.
	FilesTarget TargetKind = "files"
	// YAMLTarget is a settings file in which the host manages entries.
	YAMLTarget TargetKind = "yaml"
)

// Target is a place where an agent looks for instructions.
type Target struct {
	Name  string     `json:"name"`
	Scope Scope      `json:"scope"`
	Kind  TargetKind `json:"kind"`
	Path  Path       `json:"path"`
	// Also lists the other folders from which the agent loads the skills of a skills target's scope. The host looks
	// there for skills to adopt, and links one there if a link at Path would give another agent that skill twice.
	Also []Path `json:"also,omitempty"`
	// Shadows names a settings target whose lists the agent no longer sees
	// once this one sets the same key. The host carries their items over.
	Shadows string `json:"shadows,omitempty"`
}

// Paths returns Path, and then those in Also.
func (t Target) Paths() []Path { return append([]Path{t.Path}, t.Also...) }

// EmitRequest is the input of emit: all the skills of one scope.
type EmitRequest struct {
	Scope  Scope   `json:"scope"`
	Skills []Skill `json:"skills"`
}

// Skill is a skill to install.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Body is the Markdown after the frontmatter. Its first line is the marker.
	Body string `json:"body"`
	Side string `json:"side"`
	SHA  string `json:"sha"`
}

// ProposalType says what a Proposal asks for.
type ProposalType string

// The types of proposal.
const (
	// LinkProposal asks for Skill's folder to appear in a skills target.
	LinkProposal ProposalType = "link"
	// FileProposal asks for Content to be written at Path below a files target.
	FileProposal ProposalType = "file"
	// EntryProposal asks for the list at Key in a settings target to hold the
	// location of the file proposed at Path below FileTarget.
	EntryProposal ProposalType = "entry"
)

// Proposal is one line of emit's output.
type Proposal struct {
	Type       ProposalType `json:"type"`
	Target     string       `json:"target"`
	Skill      string       `json:"skill,omitempty"`
	Path       string       `json:"path,omitempty"`
	Content    string       `json:"content,omitempty"`
	Key        string       `json:"key,omitempty"`
	FileTarget string       `json:"file_target,omitempty"`
}

// LinkSkills is the Emit of an agent that loads Agent Skills folders. It links
// each skill into the target that is named after the scope.
func LinkSkills(req EmitRequest) ([]Proposal, error) {
	links := make([]Proposal, len(req.Skills))
	for i, s := range req.Skills {
		links[i] = Proposal{Type: LinkProposal, Target: string(req.Scope), Skill: s.Name}
	}
	return links, nil
}

func decodeEmitRequest(v Value) EmitRequest {
	req := EmitRequest{Scope: Scope(v.Get("scope").String())}
	for _, s := range v.Get("skills").Items() {
		req.Skills = append(req.Skills, Skill{
			Name:        s.Get("name").String(),
			Description: s.Get("description").String(),
			Body:        s.Get("body").String(),
			Side:        s.Get("side").String(),
			SHA:         s.Get("sha").String(),
		})
	}
	return req
}

func (p Proposal) appendJSON(b []byte) []byte {
	o := openObject(b)
	o.string("type", string(p.Type))
	o.string("target", p.Target)
	o.string("skill", p.Skill)
	o.string("path", p.Path)
	o.string("content", p.Content)
	o.string("key", p.Key)
	o.string("file_target", p.FileTarget)
	return o.close()
}
