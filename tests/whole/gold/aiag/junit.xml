<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="killgate" tests="12" failures="3" skipped="0" errors="0">
    <testcase classname="killgate.gates" name="study.appraisers.A.effectiveness min 90%" />
    <testcase classname="killgate.gates" name="study.appraisers.B.effectiveness min 90%" />
    <testcase classname="killgate.gates" name="study.appraisers.C.effectiveness min 90%">
      <failure message="Fail: 82.00% (41/50)">Fail: 82.00% (41/50)</failure>
    </testcase>
    <testcase classname="killgate.gates" name="study.appraisers.model.effectiveness min 90%" />
    <testcase classname="killgate.gates" name="study.appraisers.A.miss_kill_rate max 2%" />
    <testcase classname="killgate.gates" name="study.appraisers.B.miss_kill_rate max 2%" />
    <testcase classname="killgate.gates" name="study.appraisers.C.miss_kill_rate max 2%">
      <failure message="Fail: 6.25% (3/48)">Fail: 6.25% (3/48)</failure>
    </testcase>
    <testcase classname="killgate.gates" name="study.appraisers.model.miss_kill_rate max 2%" />
    <testcase classname="killgate.gates" name="study.appraisers.A.overkill_rate max 5%" />
    <testcase classname="killgate.gates" name="study.appraisers.B.overkill_rate max 5%" />
    <testcase classname="killgate.gates" name="study.appraisers.C.overkill_rate max 5%">
      <failure message="Fail: 7.84% (8/102)">Fail: 7.84% (8/102)</failure>
    </testcase>
    <testcase classname="killgate.gates" name="study.appraisers.model.overkill_rate max 5%" />
  </testsuite>
</testsuites>
