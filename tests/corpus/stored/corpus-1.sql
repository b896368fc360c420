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
INSERT INTO "annotators" VALUES(4,'first','a39c4895eb943504a9e9f389392578b72e882e5a26783667940469e5a0cc10a8',0);
INSERT INTO "annotators" VALUES(5,'second',NULL,1);
INSERT INTO "annotators" VALUES(6,'Mechanical Turk',NULL,0);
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
INSERT INTO "crawls" VALUES(1,'364c08050e7708e6',NULL);
CREATE TABLE deleted (
	"key" BIGINT NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "deleted" VALUES(3916444696313697074);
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
INSERT INTO "documents" VALUES(1,8232419700479938328,'a','a.csv#2','a.csv','Women are too emotional to lead.',1.79855885697592329979e+09);
INSERT INTO "documents" VALUES(2,4053736276432945570,'a','a.csv#3','a.csv','The meeting ran late again.',1.79855885697592329979e+09);
INSERT INTO "documents" VALUES(4,9026065999080412219,'a','a.csv#5','a.csv','The library opens at nine. Bring your own card.',1.79855885697592329979e+09);
INSERT INTO "documents" VALUES(5,6483909919645176589,'youtube','https://www.youtube.com/watch?v=abcdefghijk&lc=t0','https://www.youtube.com/watch?v=abcdefghijk','What a calm video this is.',1.79855885987374401096e+09);
INSERT INTO "documents" VALUES(6,4121782792292717557,'youtube','https://www.youtube.com/watch?v=abcdefghijk&lc=t0.0','https://www.youtube.com/watch?v=abcdefghijk&lc=t0','I liked the ending most.',1.79855885987374401096e+09);
INSERT INTO "documents" VALUES(7,1653399098135792454,'feedback',NULL,NULL,'Men never listen.',1.79855886065488505365e+09);
CREATE TABLE holds (
	sentence_id INTEGER NOT NULL, 
	annotator_id INTEGER NOT NULL, 
	places INTEGER NOT NULL, 
	until DOUBLE NOT NULL, 
	FOREIGN KEY(annotator_id) REFERENCES annotators (id) ON DELETE CASCADE, 
	FOREIGN KEY(sentence_id) REFERENCES sentences (id) ON DELETE CASCADE, 
	UNIQUE (sentence_id, annotator_id)
);
INSERT INTO "holds" VALUES(5,4,1,1.79855976143690800663e+09);
INSERT INTO "holds" VALUES(4,6,3,1.79916366146057271962e+09);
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
INSERT INTO "judgements" VALUES(1,1,1,3,9,NULL,1.79855885699200654034e+09);
INSERT INTO "judgements" VALUES(2,1,2,4,6,NULL,1.79855885699200654034e+09);
INSERT INTO "judgements" VALUES(3,1,3,4,8,NULL,1.79855885699200654034e+09);
INSERT INTO "judgements" VALUES(4,8,4,2,7,'sexism',1.7985588614253969192e+09);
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
INSERT INTO "marks" VALUES(827854313100184546,4);
INSERT INTO "marks" VALUES(391986073463820294,5);
INSERT INTO "marks" VALUES(3480207533144724879,6);
INSERT INTO "marks" VALUES(8135190587769954966,6);
INSERT INTO "marks" VALUES(9126271636478894416,7);
INSERT INTO "marks" VALUES(5393923284608522638,8);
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
INSERT INTO "sentences" VALUES(2,7047757445277135601,2,0,'The meeting ran late again.',0.0,NULL,3,NULL,NULL,0.9892,'default-191146b8');
INSERT INTO "sentences" VALUES(4,827854313100184546,4,0,'The library opens at nine.',0.0,NULL,0,NULL,NULL,-2.0,'default-191146b8');
INSERT INTO "sentences" VALUES(5,391986073463820294,4,27,'Bring your own card.',0.0,NULL,2,NULL,NULL,-2.0,'default-191146b8');
INSERT INTO "sentences" VALUES(6,103912606719466908,5,0,'What a calm video this is.',0.3182,NULL,3,NULL,NULL,0.9666,'default-191146b8');
INSERT INTO "sentences" VALUES(7,9126271636478894416,6,0,'I liked the ending most.',0.4215,NULL,3,NULL,NULL,0.9822,'default-191146b8');
INSERT INTO "sentences" VALUES(8,5393923284608522638,7,0,'Men never listen.',0.0,'sexism',2,4,4,-2.0,NULL);
CREATE TABLE skips (
	sentence_id INTEGER NOT NULL, 
	annotator_id INTEGER NOT NULL, 
	made DOUBLE NOT NULL, 
	FOREIGN KEY(annotator_id) REFERENCES annotators (id) ON DELETE CASCADE, 
	FOREIGN KEY(sentence_id) REFERENCES sentences (id) ON DELETE CASCADE, 
	UNIQUE (sentence_id, annotator_id)
);
INSERT INTO "skips" VALUES(4,4,1.79855886143609976766e+09);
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
INSERT INTO "visits" VALUES(1,1,'http://127.0.0.1:34377/commentThreads?part=snippet%2Creplies&videoId=abcdefghijk&order=time&maxResults=100&textFormat=plainText',0,0,1);
INSERT INTO "visits" VALUES(2,1,'http://127.0.0.1:34377/commentThreads?part=snippet%2Creplies&videoId=abcdefghijk&order=time&maxResults=100&textFormat=plainText&pageToken=2#/0',0,1,0);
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
INSERT INTO "sqlite_sequence" VALUES('documents',7);
INSERT INTO "sqlite_sequence" VALUES('sentences',8);
INSERT INTO "sqlite_sequence" VALUES('annotators',6);
COMMIT;
