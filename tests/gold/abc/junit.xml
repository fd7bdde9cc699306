<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="killgate" tests="0" failures="0" skipped="0" errors="0" />
</testsuites>
