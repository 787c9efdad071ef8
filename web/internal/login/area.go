package login

import (
	"regexp"
	"strings"
)

// A browser sends a host's cookies to all of its ports, but only to the path that each names. So a session's ID
// has two random halves. The first names its area, which is the path below which the browser sees the pages.
// The second is in a cookie for that path alone. A program on another port cannot guess the path, so it gets no
// cookie; and someone who is sent a page's address has no cookie to go with it.

// Cookie is the name of a session's cookie.
const Cookie = "knack"

const areaPrefix = "/s/"

var areaPath = regexp.MustCompile(`^` + areaPrefix + `[A-Z2-7]{26,}`)

// Split returns the area of a session, and the value of its cookie.
func Split(id string) (area, cookie string) {
	key, cookie, _ := strings.Cut(id, ".")
	return areaPrefix + key, cookie
}

// Join undoes [Split]. Unless it has both parts, the ID is empty.
func Join(area, cookie string) (id string) {
	if area == "" || cookie == "" {
		return ""
	}
	return strings.TrimPrefix(area, areaPrefix) + "." + cookie
}

// CutArea parts an address, which starts with its path, into the area that it lies in, if any, and the rest.
func CutArea(address string) (area, rest string) {
	area = areaPath.FindString(address)
	if rest = address[len(area):]; !strings.HasPrefix(rest, "/") {
		return "", address
	}
	return area, rest
}
