package daemon

import (
	"context"
	"time"

	"github.com/knack/knack/core/internal/ingest"
)

// cueOnAdapters asks for a pass when an adapter's file or trust has changed from
// stamp. It polls, since that is one small folder and not every system has file events.
func (svc *Service) cueOnAdapters(ctx context.Context, stamp string) {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-tick:
			if now := svc.adapterset.Stamp(); now != stamp {
				stamp = now
				svc.home.Cues.WantPass()
			}
		case <-ctx.Done():
			return
		}
	}
}

// followAdapters has every log looked at afresh once the adapters have changed.
func (w *watcher) followAdapters() {
	if w.home.IsTenant() {
		return
	}
	if stamp := w.adapterset.Stamp(); stamp != w.adapterStamp {
		w.adapterStamp, w.settler, w.forcedPass = stamp, ingest.NewSettler(w.home.Config.Ingest.Settle), time.Now()
	}
}
