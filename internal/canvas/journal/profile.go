package journal

import "github.com/easel/easel/internal/pixel/icc"

// Profile returns the document's colour profile, or nil if it has none. A grey document that has been made RGB gets
// the RGB profile in which its greys look the same.
func (j *Journal) Profile(gray bool) (*icc.Profile, error) {
	if j.Embedded.Profile == nil || j.profiles[gray] != nil {
		return j.profiles[gray], nil
	}
	profile, err := icc.Parse(j.Embedded.Profile)
	if err == nil && !gray && profile.Space() == icc.Gray {
		profile, err = profile.AsRGB()
	}
	if err != nil {
		return nil, err
	}
	j.profiles[gray] = profile
	return profile, nil
}
