<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="killgate" tests="2" failures="1" skipped="0" errors="0">
    <testcase classname="killgate.gates" name="overkill_rate max 40%" />
    <testcase classname="killgate.gates" name="boxes.missed max 0">
      <failure message="Fail: 2 (n = 12)">Fail: 2 (n = 12)</failure>
    </testcase>
  </testsuite>
</testsuites>
