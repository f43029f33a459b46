package checkpoint

import (
	"cmp"
	"errors"

	"github.com/troupe-array/troupe/checkpoint/claim"
)

// OpenTemporary creates a store that Close removes, in a [claim.Temporary] folder
// under parent. An empty parent means [claim.DiskParent].
func OpenTemporary(parent string, options Options) (_ *Store, err error) {
	s := newStore(cmp.Or(parent, claim.DiskParent()), options)
	if s.temporary, err = claim.NewTemporary(s.dir, "troupe-spill-"); err != nil {
		return nil, s.explain(err)
	}
	s.dir, s.claim = s.temporary.Path(), s.temporary.Claim
	if err := s.openDatabase(); err != nil {
		return nil, s.explain(errors.Join(err, s.temporary.Remove()))
	}
	return s, nil
}
