package secret

// WithoutCredentials returns the part of a variable's value that is a setting
// rather than a proof of identity. That is Blank if the whole value is a
// credential, and for a URL it is all but the login and the keys in the query.
func WithoutCredentials(name, value string) string {
	if namesSecret(name) && len(value) >= minPassword && !isSettingWord(value) {
		return Blank
	}
	value = WithoutLogins(value)
	return New(append(InCommand(value), InSetting(name, value)...)...).String(value)
}
