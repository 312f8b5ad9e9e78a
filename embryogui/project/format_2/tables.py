"""What format 2 adds to the tables of format 1."""

TABLES = """
CREATE TABLE samples (
    case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE,
    file TEXT NOT NULL, name TEXT NOT NULL, subject TEXT NOT NULL, of_embryo INTEGER NOT NULL
);
CREATE INDEX samples_by_case ON samples (case_id);
CREATE INDEX samples_by_file ON samples (file);
CREATE TABLE deciding_analyses (name TEXT PRIMARY KEY, plugin TEXT NOT NULL, title TEXT NOT NULL);

ALTER TABLE reports RENAME COLUMN version TO number;
DROP TABLE reviews;
CREATE TABLE reviews (
    case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE, cycle TEXT NOT NULL, review TEXT NOT NULL,
    PRIMARY KEY (case_id, cycle)
);
-- A signer of format 1 could do everything.
ALTER TABLE signers ADD COLUMN role TEXT NOT NULL DEFAULT 'director';

CREATE TABLE runs (
    id TEXT PRIMARY KEY, code TEXT NOT NULL UNIQUE COLLATE NOCASE, date TEXT NOT NULL,
    basis TEXT NOT NULL, review TEXT NOT NULL, body TEXT NOT NULL
);
CREATE TABLE run_files (sha256 TEXT PRIMARY KEY, run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE);
CREATE INDEX run_files_by_run ON run_files (run_id);
CREATE TABLE run_results (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, fingerprint TEXT NOT NULL,
    sample INTEGER NOT NULL, result TEXT NOT NULL, PRIMARY KEY (run_id, fingerprint, sample)
);
CREATE INDEX runs_by_date ON runs (date DESC, code);
CREATE TABLE run_cases (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE, PRIMARY KEY (run_id, case_id)
);
CREATE INDEX run_cases_by_case ON run_cases (case_id);

CREATE TABLE leases (
    case_id TEXT PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
    holder TEXT NOT NULL, who TEXT NOT NULL, since TEXT NOT NULL
);

-- A stored state goes with anything that could change it.
CREATE TABLE worklist (
    case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE, basis INTEGER NOT NULL,
    state TEXT NOT NULL, since TEXT NOT NULL, detail TEXT NOT NULL, figures TEXT NOT NULL,
    PRIMARY KEY (case_id, basis)
);
CREATE INDEX worklist_by_state ON worklist (basis, state, since);
CREATE TRIGGER case_changed AFTER INSERT ON history
    BEGIN DELETE FROM worklist WHERE case_id = new.case_id; END;
CREATE TRIGGER sample_given_up AFTER DELETE ON samples BEGIN
    DELETE FROM worklist WHERE case_id IN (SELECT case_id FROM samples WHERE file = old.file AND name = old.name);
END;
CREATE TRIGGER run_changed AFTER UPDATE ON runs BEGIN
    DELETE FROM worklist
    WHERE case_id IN (SELECT case_id FROM run_files JOIN samples ON file = sha256 WHERE run_id = new.id);
END;
CREATE TRIGGER run_file_added AFTER INSERT ON run_files
    BEGIN DELETE FROM worklist WHERE case_id IN (SELECT case_id FROM samples WHERE file = new.sha256); END;
CREATE TRIGGER run_file_removed AFTER DELETE ON run_files
    BEGIN DELETE FROM worklist WHERE case_id IN (SELECT case_id FROM samples WHERE file = old.sha256); END;
"""
