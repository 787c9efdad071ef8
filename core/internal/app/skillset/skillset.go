// Package skillset describes skills as they are now: their versions, lines, risks and rejections. It changes nothing.
package skillset

import (
	"github.com/knack/knack/core/internal/library"
	"github.com/knack/knack/core/internal/store"
)

// Service is this package's part of one open home.
type Service struct {
	store   *store.Store
	library *library.Library
}

// New returns the service of one home.
func New(store *store.Store, library *library.Library) *Service {
	return &Service{store: store, library: library}
}
