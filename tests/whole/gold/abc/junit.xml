<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="killgate" tests="1" failures="0" skipped="1" errors="0">
    <testcase classname="killgate.gates" name="a blocking gate">
      <skipped message="ungated: nothing is approved">ungated: nothing is approved</skipped>
    </testcase>
  </testsuite>
</testsuites>
