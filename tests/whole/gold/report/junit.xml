<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="killgate" tests="6" failures="0" skipped="0" errors="0">
    <testcase classname="killgate.gates" name="miss_kill_rate max 2.5% at 95%" />
    <testcase classname="killgate.gates" name="overkill_rate max 3% at 95%" />
    <testcase classname="killgate.gates" name="groups.critical.missed max 0" />
    <testcase classname="killgate.gates" name="slices.camera.side.overkill_rate max 4%" />
    <testcase classname="killgate.gates" name="slices.camera.top.overkill_rate max 4%" />
    <testcase classname="killgate.gates" name="change.miss_kill_rate max 0.5% at 95%" />
  </testsuite>
</testsuites>
