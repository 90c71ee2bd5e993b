/* The one place where a finding's severity changes. diagnose/weight.c weighs the failures that findings start from. */
#include "result/finding.h"

static void soften(struct finding *finding)
{
    if (finding->severity == SEVERITY_ERROR)
        finding->severity = SEVERITY_WARNING;
}

void finding_revise(struct finding *finding, enum revision revision)
{
    switch (revision) {
    case REVISION_MAY_BE_CURED:
        soften(finding);
        finding->stops_import = false;
        finding->doubtful = true;
        break;
    case REVISION_NOT_ESSENTIAL: soften(finding); break;
    case REVISION_STOPPED_IMPORT:
        finding->severity = SEVERITY_ERROR;
        finding->stops_import = true;
        finding->behind = finding->unseen = false;
        break;
    case REVISION_FAILED_TASK:
        finding->severity = SEVERITY_ERROR;
        finding->stops_import = false;
        break;
    case REVISION_IMPORT_PASSED:
        finding->doubtful |= finding->stops_import;
        finding->stops_import = false;
        break;
    case REVISION_ACCEPTED:
        finding->severity = SEVERITY_NOTE;
        finding->ignored = true;
        break;
    }
}
