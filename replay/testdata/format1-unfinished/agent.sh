cat >/dev/null
echo '{"bench":1,"type":"start"}'
echo '{"type":"round","usage":{"input_tokens":900,"output_tokens":100}}'
printf '{"type":"end","answer":"%s"}\n' "$(tail -n 1 .agents/skills/greet/SKILL.md 2>/dev/null)"
