package observe

import (
	"github.com/knack/knack/core/internal/distill/printed"
)

// Printers returns, for each cause, the calls that did work, passed, and yet printed it.
// It reads each output once, however many causes there are.
func (p *Project) Printers(causes []string) map[string][]*Call {
	index, printers := printed.NewIndex(causes), map[string][]*Call{}
	for _, s := range p.Sessions {
		for _, c := range s.Calls {
			if !c.Passed || len(c.Work()) == 0 {
				continue
			}
			for _, cause := range index.Suspects(c.Output()) {
				if c.Prints(cause) {
					printers[cause] = append(printers[cause], c)
				}
			}
		}
	}
	return printers
}
