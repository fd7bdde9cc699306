<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="killgate" tests="3" failures="0" skipped="0" errors="0">
    <testcase classname="killgate.gates" name="miss_kill_rate max 8% at 95%" />
    <testcase classname="killgate.gates" name="overkill_rate max 3%" />
    <testcase classname="killgate.gates" name="trend.day.reject_rate.latest max 0" />
  </testsuite>
</testsuites>
