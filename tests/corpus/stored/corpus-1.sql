BEGIN TRANSACTION;
CREATE TABLE annotators (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	token_digest TEXT, 
	is_dropped BOOLEAN NOT NULL, 
	UNIQUE (name), 
	UNIQUE (token_digest)
);
INSERT INTO "annotators" VALUES(1,'a worker 1',NULL,0);
INSERT INTO "annotators" VALUES(2,'a worker 2',NULL,0);
INSERT INTO "annotators" VALUES(3,'a worker 3',NULL,0);
INSERT INTO "annotators" VALUES(4,'first','e91284f1dbfa4e2f6b492718f3113b46cb87b48986591c72c8c13535e95f71a6',0);
CREATE TABLE biasly_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT biasly_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "biasly_version" VALUES('1');
CREATE TABLE crawls (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	fetched INTEGER, 
	PRIMARY KEY (id), 
	UNIQUE (name)
);
CREATE TABLE deleted (
	"key" BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE documents (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	"key" BIGINT NOT NULL, 
	source TEXT NOT NULL, 
	address TEXT, 
	parent TEXT, 
	text TEXT NOT NULL, 
	added DOUBLE NOT NULL, 
	UNIQUE ("key")
);
INSERT INTO "documents" VALUES(1,8232419700479938328,'a','a.csv#2','a.csv','Women are too emotional to lead.',1.79828600912521076207e+09);
INSERT INTO "documents" VALUES(2,4053736276432945570,'a','a.csv#3','a.csv','The meeting ran late again.',1.79828600912521076207e+09);
CREATE TABLE holds (
	sentence_id INTEGER NOT NULL, 
	annotator_id INTEGER NOT NULL, 
	places INTEGER NOT NULL, 
	until DOUBLE NOT NULL, 
	FOREIGN KEY(annotator_id) REFERENCES annotators (id) ON DELETE CASCADE, 
	FOREIGN KEY(sentence_id) REFERENCES sentences (id) ON DELETE CASCADE, 
	UNIQUE (sentence_id, annotator_id)
);
CREATE TABLE judgements (
	id INTEGER NOT NULL, 
	sentence_id INTEGER NOT NULL, 
	annotator_id INTEGER NOT NULL, 
	score INTEGER NOT NULL, 
	confidence INTEGER NOT NULL, 
	kinds TEXT, 
	made DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(annotator_id) REFERENCES annotators (id) ON DELETE CASCADE, 
	FOREIGN KEY(sentence_id) REFERENCES sentences (id) ON DELETE CASCADE, 
	UNIQUE (sentence_id, annotator_id)
);
INSERT INTO "judgements" VALUES(1,1,1,3,9,NULL,1.79828600913823485373e+09);
INSERT INTO "judgements" VALUES(2,1,2,4,6,NULL,1.79828600913823485373e+09);
INSERT INTO "judgements" VALUES(3,1,3,4,8,NULL,1.79828600913823485373e+09);
CREATE TABLE marks (
	mark BIGINT NOT NULL, 
	sentence_id INTEGER NOT NULL, 
	PRIMARY KEY (mark), 
	FOREIGN KEY(sentence_id) REFERENCES sentences (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "marks" VALUES(3194732981597899416,1);
INSERT INTO "marks" VALUES(9125738838246998939,1);
INSERT INTO "marks" VALUES(7047757445277135601,2);
CREATE TABLE sentences (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	"key" BIGINT NOT NULL, 
	document_id INTEGER NOT NULL, 
	start INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	sentiment DOUBLE NOT NULL, 
	reported_as TEXT, 
	places INTEGER NOT NULL, 
	first_judge INTEGER, 
	last_judge INTEGER, 
	priority DOUBLE NOT NULL, 
	ranked_by TEXT, 
	FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE, 
	UNIQUE ("key")
);
INSERT INTO "sentences" VALUES(1,7659484749706386470,1,0,'Women are too emotional to lead.',0.1531,NULL,0,1,3,1.83044300057512554502e+00,NULL);
INSERT INTO "sentences" VALUES(2,7047757445277135601,2,0,'The meeting ran late again.',0.0,NULL,3,NULL,NULL,1.76411939333203582336e+00,NULL);
CREATE TABLE skips (
	sentence_id INTEGER NOT NULL, 
	annotator_id INTEGER NOT NULL, 
	made DOUBLE NOT NULL, 
	FOREIGN KEY(annotator_id) REFERENCES annotators (id) ON DELETE CASCADE, 
	FOREIGN KEY(sentence_id) REFERENCES sentences (id) ON DELETE CASCADE, 
	UNIQUE (sentence_id, annotator_id)
);
CREATE TABLE visits (
	id INTEGER NOT NULL, 
	crawl_id INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	depth INTEGER NOT NULL, 
	waiting BOOLEAN NOT NULL, 
	again BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(crawl_id) REFERENCES crawls (id) ON DELETE CASCADE, 
	UNIQUE (crawl_id, url)
);
CREATE INDEX ix_documents_address ON documents (address);
CREATE INDEX ix_documents_parent ON documents (parent);
CREATE INDEX ix_sentences_document_id ON sentences (document_id);
CREATE INDEX ix_sentences_queue ON sentences (priority, id, first_judge, last_judge) WHERE places > 0;
CREATE INDEX ix_visits_next ON visits (crawl_id, waiting, id);
CREATE INDEX ix_holds_annotator_id ON holds (annotator_id);
CREATE INDEX ix_holds_until ON holds (until);
CREATE INDEX ix_judgements_latest ON judgements (annotator_id, made);
CREATE INDEX ix_marks_sentence_id ON marks (sentence_id);
CREATE INDEX ix_skips_latest ON skips (annotator_id, made);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('documents',2);
INSERT INTO "sqlite_sequence" VALUES('sentences',2);
INSERT INTO "sqlite_sequence" VALUES('annotators',4);
COMMIT;
